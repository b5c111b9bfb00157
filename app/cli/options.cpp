#include "app/cli/options.hpp"

#include <algorithm>
#include <cmath>

#include "app/cli/console.hpp"
#include "core/error.hpp"
#include "core/table.hpp"

namespace fieldcast::cli {

Option json_option(bool& json) { return {"--json", &json, "Print the result as JSON"}; }

Option assignment_option(std::string name, std::vector<std::string>& assignments,
                         std::string help) {
  return {
      .name = std::move(name), .target = &assignments, .help = std::move(help), .one_each = true};
}

Option set_option(std::vector<std::string>& assignments) {
  return assignment_option("--set", assignments, "Inputs' values, as NAME=VALUE ...");
}

Option store_option(std::filesystem::path& store) {
  return {
      "--store", &store,
      "The store of artifacts (default: $FIELDCAST_STORE, else ~/.local/share/fieldcast/store)"};
}

Option study_argument(std::filesystem::path& study) {
  return {"STUDY", &study, "The study file", true};
}

std::vector<std::optional<std::string>> assigned_texts(std::span<const std::string> assignments,
                                                       std::span<const std::string> names,
                                                       const std::string& option) {
  std::vector<std::optional<std::string>> texts(names.size());
  for (const auto& assignment : assignments) {
    const Place place{.key = fmt::format("{} {}", option, assignment)};
    const auto equals = assignment.rfind('=');
    if (equals == std::string::npos) throw InputError(place, "has no '='. Write NAME=VALUE.");
    const auto name = assignment.substr(0, equals);
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end())
      throw InputError(place, "'{}' is not known. {}", name, suggest(name, names));
    auto& text = texts[found - names.begin()];
    if (text) throw InputError(place, "'{}' is given twice. Give it once.", name);
    text = assignment.substr(equals + 1);
  }
  return texts;
}

std::vector<std::optional<double>> assigned_values(std::span<const std::string> assignments,
                                                   std::span<const std::string> names,
                                                   const std::string& option) {
  const auto texts = assigned_texts(assignments, names, option);
  std::vector<std::optional<double>> values(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!texts[i]) continue;
    values[i] = parse_number(*texts[i]);
    if (!values[i])
      throw InputError({.key = fmt::format("{} {}", option, names[i])},
                       "'{}' is not a number. Write one like 2.1e11, without a unit.", *texts[i]);
  }
  return values;
}

Input declare_range(const std::string& text, std::vector<Input>& inputs) {
  const Place place{.key = "--range " + text};
  const auto equals = text.rfind('='), colon = text.rfind(':');
  const auto low = parse_number(text.substr(equals + 1, colon - equals - 1));
  const auto high = parse_number(text.substr(colon + 1));
  if (equals == std::string::npos || !low || !high || !(*low < *high) ||
      !std::isfinite(*high - *low))
    throw InputError(place, "is not a range. Write NAME=LOW:HIGH.");
  const auto input = std::ranges::find(inputs, text.substr(0, equals), &Input::name);
  if (input == inputs.end())
    throw InputError(place, "names no input. {}",
                     suggest(text.substr(0, equals), names_of(inputs)));
  input->low = *low;
  input->high = *high;
  input->logarithmic = input->logarithmic && *low > 0;
  return *input;
}

std::vector<double> input_values(std::span<const Input> inputs,
                                 std::span<const std::string> assignments) {
  const auto names = names_of(inputs);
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

double above_zero(const std::string& option, std::optional<double> value) {
  if (!value || !std::isfinite(*value) || *value <= 0)
    throw InputError({.key = option}, "needs a finite number above zero. Give one.");
  return *value;
}

int within(const std::string& option, int value, int least, int most) {
  if (value < least || value > most)
    throw InputError({.key = option}, "is {}. Give a number from {} to {}.", value, least, most);
  return value;
}

void check_output_file(const std::string& option, const std::filesystem::path& file,
                       const std::vector<std::filesystem::path>& others) {
  if (file.empty() || is_directory(file) || !is_directory(absolute(file).parent_path()))
    throw InputError({.key = option},
                     "'{}' cannot be written. Name a file in a folder that exists.", file.string());
  std::error_code missing;
  for (const auto& other : others)
    if (file == other || equivalent(file, other, missing))
      throw InputError({.key = option}, "would overwrite {}. Name another file.", other.string());
}

}  // namespace fieldcast::cli
