#include "runtime/staleness.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/shell.hpp"
#include "runtime/store.hpp"
#include "runtime/updated_model.hpp"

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
bool serves_value(const Manifest& manifest, const std::string& name, double value,
                  const TakesNominal& takes_nominal) {
  const auto& reference = manifest.provenance.reference;
  if (!reference) return false;
  if (!reference->contains(name) || reference->at(name) == value) return true;
  const auto input = std::ranges::find(manifest.inputs, name, &Input::name);
  return input != manifest.inputs.end() && input->low < input->high &&
         !(value < input->low || value > input->high) && !(takes_nominal && takes_nominal(name));
}

/// Also false if a version cannot be read, as when it has been pruned.
bool serves_version(const Manifest& manifest, const Store& store, const std::string& built_on,
                    const std::string& current, const TakesNominal& takes_nominal) try {
  const auto read = [&](const std::string& version) {
    return read_updated_model(load_manifest(store.resolve(version)), version).parameters;
  };
  // A parameter that is no longer updated has gone back to the study's own value.
  std::map<std::string, double> values;
  if (!built_on.empty())
    for (const auto& parameter : read(built_on)) values[parameter.first] = NAN;
  for (const auto& [name, value] : read(current)) values[name] = value;
  return std::ranges::all_of(values, [&](const auto& parameter) {
    return serves_value(manifest, parameter.first, parameter.second, takes_nominal);
  });
} catch (const InputError&) {
  return false;
}

std::optional<Staleness> compare_with_store(const Manifest& manifest, const Store& store,
                                            const TakesNominal& takes_nominal) {
  const auto& provenance = manifest.provenance;
  auto [name, version] = provenance.field_model;
  if (name.empty()) name = field_model_name(manifest.name);
  const auto current = store.current(name);
  if (!current || *current == version) return std::nullopt;
  const auto built_on = version > 0 ? fmt::format("{}@{}", name, version) : "";
  const auto newest = fmt::format("{}@{}", name, *current);
  if (serves_version(manifest, store, built_on, newest, takes_nominal)) return std::nullopt;
  return Staleness{
      built_on, newest,
      fmt::format("fieldcast run {} --store {}{}", shell_word(provenance.study),
                  shell_word(store.folder().string()), options_for(provenance.study_changes))};
}

}  // namespace

std::string Staleness::message() const {
  return fmt::format(
      "stale: it was built on {}, and the model is now {}. Rebuild it in its study's folder, with: "
      "{}",
      built_on.empty() ? "the study's own values" : built_on, current, rebuild);
}

std::optional<Staleness> staleness(const Manifest& manifest, const std::filesystem::path& file,
                                   const std::filesystem::path& store,
                                   const TakesNominal& takes_nominal) {
  if (manifest.provenance.study.empty() || manifest.kind == "model") return std::nullopt;
  // A machine that only predicts may have no store.
  try {
    return compare_with_store(manifest, Store(store.empty() ? store_holding(file) : store),
                              takes_nominal);
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const std::filesystem::filesystem_error&) {
    return std::nullopt;
  }
}

}  // namespace fieldcast
