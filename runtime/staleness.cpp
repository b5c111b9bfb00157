#include "runtime/staleness.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/shell.hpp"
#include "runtime/artifact.hpp"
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

/// Whether the artifact answers for that value of one of its study's inputs. NaN stands for any
/// other value than the one that it was built on.
bool serves_value(const Json& manifest, const std::string& name, double value,
                  const TakesNominal& takes_nominal) {
  const auto& reference = manifest.at("provenance").at("reference");
  if (!reference.contains(name) || reference[name] == value) return true;
  for (const auto& input : manifest.at("inputs")) {
    if (input.at("name") != name) continue;
    const double low = input.at("range").at(0), high = input.at("range").at(1);
    return low < high && !(value < low || value > high) && !(takes_nominal && takes_nominal(name));
  }
  return false;
}

/// False also where that cannot be told, as when a version has been pruned.
bool serves_version(const Json& manifest, const Store& store, const std::string& built_on,
                    const std::string& current, const TakesNominal& takes_nominal) try {
  const auto parameters_of = [&](const std::string& version) {
    return version.empty() ? Json::object()
                           : load_manifest(store.resolve(version)).at("parameters");
  };
  const auto before = parameters_of(built_on);
  const auto now = parameters_of(current);
  for (const auto& item : now.items())
    if (!serves_value(manifest, item.key(), item.value().at("value"), takes_nominal)) return false;
  // What is no longer updated has gone back to the study's own value.
  for (const auto& item : before.items())
    if (!now.contains(item.key()) && !serves_value(manifest, item.key(), NAN, takes_nominal))
      return false;
  return true;
} catch (const Json::exception&) {
  return false;
} catch (const InputError&) {
  return false;
}

std::optional<Staleness> compare_with_store(const Json& manifest, const Store& store,
                                            const TakesNominal& takes_nominal) {
  const auto& provenance = manifest.at("provenance");
  const auto basis = provenance.value(
      "field_model", Json{{"name", field_model_name(manifest.value("name", ""))}, {"version", 0}});
  const std::string name = basis.at("name");
  const int version = basis.at("version");
  const auto current = store.current(name);
  if (!current || *current == version) return std::nullopt;
  const std::string study = provenance.at("study");
  const auto built_on = version > 0 ? fmt::format("{}@{}", name, version) : "";
  const auto newest = fmt::format("{}@{}", name, *current);
  if (serves_version(manifest, store, built_on, newest, takes_nominal)) return std::nullopt;
  return Staleness{built_on, newest,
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
                                   const std::filesystem::path& store,
                                   const TakesNominal& takes_nominal) {
  if (!manifest.contains("provenance") || !manifest.at("provenance").contains("study") ||
      manifest.at("kind") == "model")
    return std::nullopt;
  // Provenance is free-form, and a machine that only predicts may have no store.
  try {
    return compare_with_store(manifest, Store(store.empty() ? store_holding(file) : store),
                              takes_nominal);
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const std::filesystem::filesystem_error&) {
    return std::nullopt;
  }
}

}  // namespace fieldcast
