#include "runtime/staleness.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/shell.hpp"
#include "runtime/store.hpp"

namespace fieldcast {
namespace {

/// The store of a file at STORE/artifacts/NAME/VERSION.fcast, else an empty path.
std::filesystem::path store_holding(const std::filesystem::path& file) {
  if (file.empty()) return {};
  const auto artifacts = absolute(file).lexically_normal().parent_path().parent_path();
  return artifacts.filename() == "artifacts" ? artifacts.parent_path() : "";
}

/// The options of `run` that made the changes recorded as "mass = 1:2; points = 40; ".
std::string options_for(const std::string& changes) {
  std::string options;
  std::istringstream stream(changes);
  for (std::string name, equals, value; stream >> name >> equals >> value;) {
    value.pop_back();
    options += value.find(':') == std::string::npos
                   ? " --points " + shell_word(value)
                   : " --range " + shell_word(fmt::format("{}={}", name, value));
  }
  return options;
}

std::optional<Staleness> compare_with_store(const Json& manifest, const Store& store) {
  const auto& provenance = manifest.at("provenance");
  const auto basis = provenance.value(
      "field_model", Json{{"name", field_model_name(manifest.value("name", ""))}, {"version", 0}});
  const std::string name = basis.at("name");
  const int version = basis.at("version");
  const auto current = store.current(name);
  if (!current || *current == version) return std::nullopt;
  const std::string study = provenance.at("study");
  return Staleness{version > 0 ? fmt::format("{}@{}", name, version) : "",
                   fmt::format("{}@{}", name, *current),
                   fmt::format("fieldcast run {} --store {}{}", shell_word(study),
                               shell_word(store.folder().string()),
                               options_for(provenance.value("study_changes", "")))};
}

}  // namespace

std::string Staleness::message() const {
  return fmt::format(
      "stale: it was built on {}, and the model is now {}. Rebuild it in its study's folder, with: "
      "{}",
      built_on.empty() ? "the study's own values" : built_on, current, rebuild);
}

std::optional<Staleness> staleness(const Json& manifest, const std::filesystem::path& file,
                                   const std::filesystem::path& store) {
  if (!manifest.contains("provenance") || !manifest.at("provenance").contains("study") ||
      manifest.at("kind") == "model")
    return std::nullopt;
  // Provenance is free-form, and a machine that only predicts may have no store.
  try {
    return compare_with_store(manifest, Store(store.empty() ? store_holding(file) : store));
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const std::filesystem::filesystem_error&) {
    return std::nullopt;
  }
}

}  // namespace fieldcast
