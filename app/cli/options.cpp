#include "app/cli/options.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "app/cli/console.hpp"
#include "core/error.hpp"

namespace fieldcast::cli {
namespace {

std::filesystem::path path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

}  // namespace

Option json_option(bool& json) { return {"--json", &json, "Print the result as JSON"}; }

Option set_option(std::vector<std::string>& assignments) {
  return {"--set", &assignments, "An input's value, as NAME=VALUE"};
}

Option store_option(std::filesystem::path& store) {
  return {
      "--store", &store,
      "The store of artifacts (default: $FIELDCAST_STORE, else ~/.local/share/fieldcast/store)"};
}

Option study_argument(std::filesystem::path& study) {
  return {"STUDY", &study, "The study file", true};
}

std::vector<std::optional<double>> assigned_values(std::span<const std::string> assignments,
                                                   std::span<const std::string> names) {
  std::vector<std::optional<double>> values(names.size());
  for (const auto& assignment : assignments) {
    const Place place{.key = "--set " + assignment};
    const auto equals = assignment.rfind('=');
    if (equals == std::string::npos) throw InputError(place, "has no '='. Write NAME=VALUE.");
    const auto name = assignment.substr(0, equals);
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
      throw InputError(place, "there is no input '{}'. {}", name, suggest(name, names));
    auto& value = values[found - names.begin()];
    if (value) throw InputError(place, "'{}' is set twice. Set it once.", name);

    const char* text = &assignment[equals + 1];
    char* end = nullptr;
    value = std::strtod(text, &end);
    if (end == text || *end != '\0')
      throw InputError(place, "'{}' is not a number. Write one like 2.1e11, without a unit.", text);
  }
  return values;
}

std::vector<double> input_values(std::span<const Input> inputs,
                                 std::span<const std::string> assignments) {
  std::vector<std::string> names;
  for (const auto& input : inputs) names.push_back(input.name);
  const auto assigned = assigned_values(assignments, names);
  std::vector<double> values;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double value = values.emplace_back(assigned[i].value_or(inputs[i].nominal));
    if (!std::isfinite(value))
      throw InputError({.key = "--set " + names[i]}, "is {}. Give a finite number.", value);
    if (value < inputs[i].low || value > inputs[i].high)
      note(fmt::format("{} = {:g} is outside the study's range, {:g} to {:g}.", names[i], value,
                       inputs[i].low, inputs[i].high));
  }
  return values;
}

std::filesystem::path store_folder(const std::filesystem::path& given) {
  if (!given.empty()) return given;
  if (auto store = path_in("FIELDCAST_STORE"); !store.empty()) return store;
  if (const auto data = path_in("XDG_DATA_HOME"); !data.empty()) return data / "fieldcast/store";
  if (const auto home = path_in("HOME"); !home.empty())
    return home / ".local/share/fieldcast/store";
  throw InputError({}, "there is no home folder to keep the store in. Give --store.");
}

}  // namespace fieldcast::cli
