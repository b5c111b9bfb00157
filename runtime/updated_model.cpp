#include "runtime/updated_model.hpp"

#include "core/error.hpp"

namespace fieldcast {

Artifact updated_model_artifact(const std::string& parent, const std::string& task,
                                const Json& measurements, Json result) {
  auto artifact = new_artifact("model");
  const auto& columns = result.at("samples");
  auto& samples = artifact.arrays["samples"];
  samples.shape = {columns.front().size(), columns.size()};
  for (std::size_t row = 0; row < samples.shape[0]; ++row)
    for (const auto& column : columns) samples.values.push_back(column[row]);
  result.erase("samples");

  auto& document = artifact.manifest.document;
  document["parent"] = parent.empty() ? Json() : Json(parent);
  document["measurements"] = measurements;
  document.update(result);
  document["task"] = task;
  return artifact;
}

UpdatedModel read_updated_model(const Manifest& manifest, const std::string& file) try {
  if (manifest.kind != "model")
    throw InputError({file},
                     "is not a version of a field model. Those come from `fieldcast update`, and "
                     "are named STUDY.model.");
  const auto& document = manifest.document;
  UpdatedModel model{.task = document.value("task", "")};
  if (const auto parent = document.value("parent", Json()); parent.is_string())
    model.parent = parent.get<std::string>();
  for (const auto& [name, parameter] : document.at("parameters").get_ref<const Json::object_t&>())
    model.parameters.emplace_back(name, parameter.at("value").get<double>());
  return model;
} catch (const Json::exception&) {
  reject_damaged(file, "its parameters cannot be read");
}

}  // namespace fieldcast
