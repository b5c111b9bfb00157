#include "core/inputs.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/section.hpp"

namespace fieldcast {
namespace {

bool is_identifier(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::all_of(name.begin(), name.end(),
                     [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; });
}

bool is_whole(double value) { return value == std::round(value); }

Input read_input(const std::string& name, const Section& section) {
  if (!is_identifier(name) || name == "pi")
    throw InputError(section.place(),
                     "'{}' cannot stand in an expression. Choose a name of letters, digits and "
                     "'_' that starts with a letter, and is not 'pi'.",
                     name);
  const auto range = section.at("range");
  const auto ends = range.list(2);
  Input input{.name = name, .low = ends[0].number(), .high = ends[1].number()};
  if (input.low >= input.high)
    throw InputError(range.place(),
                     "runs from {:g} to {:g}. Write the lower end first, and below "
                     "the upper.",
                     input.low, input.high);
  if (!std::isfinite(input.high - input.low))
    throw InputError(range.place(), "is wider than a number can hold. Narrow it.");
  if (const auto scale = section.find("scale"))
    input.logarithmic = scale->choice({"linear", "log"}) == "log";
  if (input.logarithmic && input.low <= 0)
    throw InputError(range.place(), "starts at {:g}. A log scale must start above zero.",
                     input.low);
  if (const auto integer = section.find("integer")) input.integer = integer->flag();
  if (input.integer && !(is_whole(input.low) && is_whole(input.high)))
    throw InputError(range.place(), "runs from {:g} to {:g}. Give an integer input whole numbers.",
                     input.low, input.high);
  if (const auto unit = section.find("unit")) input.unit = unit->text();

  input.nominal = input.at(0.5);
  if (const auto nominal = section.find("nominal")) {
    input.nominal = nominal->number();
    if (input.nominal < input.low || input.nominal > input.high)
      throw InputError(nominal->place(), "is {:g}. Write a value in the range, {:g} to {:g}.",
                       input.nominal, input.low, input.high);
    if (input.integer && !is_whole(input.nominal))
      throw InputError(nominal->place(), "is {:g}. Write a whole number.", input.nominal);
  }
  section.reject_unknown_keys();
  return input;
}

}  // namespace

double Input::at(double fraction) const {
  // The whole numbers at the ends get as wide a share as those between.
  const double from = integer ? low - 0.5 : low;
  const double to = integer ? high + 0.5 : high;
  const double value =
      logarithmic ? from * std::pow(to / from, fraction) : std::lerp(from, to, fraction);
  return std::clamp(integer ? std::floor(value + 0.5) : value, low, high);
}

std::vector<Input> read_inputs(const Section& study) {
  constexpr std::size_t most_inputs = 1000;
  std::vector<Input> inputs;
  const auto table = study.find("inputs");
  if (!table) return inputs;
  for (const auto& [name, setting] : table->section().entries()) {
    if (inputs.size() == most_inputs)
      throw InputError(setting.place(), "a study may have {} inputs. Make some of them constants.",
                       most_inputs);
    inputs.push_back(read_input(name, setting.section()));
  }
  return inputs;
}

std::vector<double> nominal_values(std::span<const Input> inputs) {
  std::vector<double> values;
  for (const auto& input : inputs) values.push_back(input.nominal);
  return values;
}

}  // namespace fieldcast
