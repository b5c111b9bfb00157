
#include "app/cli/artifact_command.hpp"
#include "app/pipeline/field_model.hpp"
#include "runtime/artifact.hpp"
#include "runtime/predictor.hpp"
#include "runtime/staleness.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {
namespace {

/// Prints a value as indented lines of "key: value", with the entries of a list under their names.
void print_outline(const std::string& label, const Json& value, std::size_t depth) {
  if (value.empty() || (value.is_string() && value.get<std::string>().empty())) return;
  const auto start = fmt::format("{:{}}{}", "", 2 * depth, label);
  if (value.is_number_float()) return fmt::print("{} {:.6g}\n", start, value.get<double>());
  if (value.is_string()) {
    const auto text = value.get<std::string>();
    const bool one_line = text.find('\n') == std::string::npos;
    return fmt::print("{} {}\n", start, one_line ? text : "(several lines: see --json)");
  }
  if (value.is_primitive() || (value.is_array() && value[0].is_number()))
    return fmt::print("{} {}\n", start, value.dump());

  fmt::print("{}\n", start);
  for (const auto& item : value.items()) {
    auto entry = item.value();
    auto name = value.is_object() ? item.key() + ":" : "-";
    if (value.is_array() && entry.is_object() && entry["name"].is_string()) {
      name = entry["name"].get<std::string>() + ":";
      entry.erase("name");
    }
    print_outline(name, entry, depth + 1);
  }
}

class Inspect final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"inspect", "Verify an artifact, and show its validity domain, accuracy and provenance",
            around({{"--samples", &samples_, "Print the posterior of an updated model, as CSV"}})};
  }

  Exit run() override {
    auto artifact = load_artifact(resolve_artifact(artifact_, store_));
    auto& manifest = artifact.manifest;
    if (manifest.kind == "surrogate") static_cast<void>(Predictor(artifact));
    if (manifest.kind != "model") manifest.mesh_error = manifest.mesh_study();
    if (samples_) {
      fmt::print("{}", app::samples_table(app::load_field_model(artifact.file)));
      return Exit::done;
    }
    const auto stale = staleness(manifest, artifact.file, store_);
    auto shown = manifest.json();
    if (json_) {
      shown["stale"] = stale.has_value();
      if (stale)
        shown["staleness"] = {{"built_on", stale->built_on},
                              {"current", stale->current},
                              {"rebuild", stale->rebuild}};
      print_json(shown);
    } else {
      fmt::print("file: {}\n", artifact.file);
      if (stale) fmt::print("{}\n", stale->message());
      for (const auto& item : shown.items())
        if (item.key() != "model" && item.key() != "allowances")
          print_outline(item.key() + ":", item.value(), 0);
    }
    return Exit::done;
  }

 private:
  bool samples_ = false;
};

}  // namespace

std::unique_ptr<Command> make_inspect() { return std::make_unique<Inspect>(); }

}  // namespace fieldcast::cli
