#include "updating/measurements/readings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "updating/measurements/columns.hpp"
#include "updating/measurements/universal_file.hpp"

namespace fieldcast::updating {
namespace {

/// Every step of the search runs the model once for each experiment.
constexpr std::size_t most_experiments = 1000;

std::vector<std::string> output_names(std::span<const Output> outputs) {
  std::vector<std::string> names;
  names.reserve(outputs.size());
  for (const auto& output : outputs) names.push_back(output.name);
  return names;
}

/// A heading's unit must be that of the input or output itself.
std::optional<Columns::Column> find_in_unit(Columns& columns, const std::string& name,
                                            const std::string& unit) {
  if (unit.empty()) return columns.find(name);
  Columns::Units units{{unit, 1}};
  if (unit == "C") units.insert({{"°C", 1}, {"degC", 1}});
  return columns.find(name, units);
}

}  // namespace

bool holds_readings(const std::filesystem::path& file, std::span<const Output> outputs,
                    bool has_modes) {
  if (is_universal_file(file)) return false;
  if (!has_modes) return true;
  auto names = output_names(outputs);
  names.emplace_back("output");
  auto expected = names;
  expected.emplace_back("frequency");
  Columns columns(file, expected);
  return !columns.find("frequency") && std::any_of(names.begin(), names.end(), [&](auto& name) {
    return columns.find(name).has_value();
  });
}

Readings read_readings(const std::filesystem::path& file, std::span<const Input> inputs,
                       std::span<const Output> outputs) {
  const auto names = output_names(outputs);
  auto expected = names;
  expected.insert(expected.end(), {"output", "value"});
  Columns columns(file, expected);
  Readings read{.file = file.string()};

  std::map<std::size_t, Columns::Column> conditions;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (const auto column = find_in_unit(columns, inputs[i].name, inputs[i].unit))
      conditions[i] = *column;
  struct Source {
    std::size_t output;
    Columns::Column value;
    std::optional<Columns::Column> sd;
  };
  std::vector<Source> sources;
  for (std::size_t k = 0; k < outputs.size(); ++k)
    if (const auto column = find_in_unit(columns, names[k], outputs[k].unit)) {
      auto sd = find_in_unit(columns, names[k] + "_sd", outputs[k].unit);
      sources.push_back({k, *column, sd ? sd : columns.find("sd")});
    }
  const auto named = sources.empty() ? columns.find("output") : std::nullopt;
  if (named) sources.push_back({0, columns.at("value"), columns.find("sd")});
  if (sources.empty())
    throw InputError({read.file},
                     "has no column named after an output of the study. Name its columns from: {}.",
                     fmt::join(names, ", "));

  auto& table = columns.table;
  while (table.next()) {
    std::map<std::size_t, double> settings;
    for (const auto& [input, column] : conditions) settings[input] = columns.required(column);
    const std::size_t experiment =
        std::find(read.experiments.begin(), read.experiments.end(), settings) -
        read.experiments.begin();
    if (named) {
      const auto& name = table.text(named->index);
      sources[0].output = std::find(names.begin(), names.end(), name) - names.begin();
      if (sources[0].output == names.size())
        throw InputError(table.place(named->index), "'{}' is not an output of the study. {}", name,
                         suggest(name, names));
    }
    for (const auto& [output, value, sd] : sources) {
      const Reading reading{experiment, output, columns.number(value),
                            columns.number(sd, positive)};
      if (std::isnan(reading.value)) continue;
      read.readings.push_back(reading);
      if (experiment == read.experiments.size()) read.experiments.push_back(settings);
    }
    if (read.experiments.size() > most_experiments)
      throw InputError({read.file},
                       "sets the inputs in more than {} ways, and each costs a run at every step. "
                       "Average the readings, or choose some.",
                       most_experiments);
  }
  if (read.readings.empty()) throw InputError({read.file}, "holds no measured value. Add some.");
  if (const auto unused = columns.unused(); !unused.empty())
    read.notes.push_back(fmt::format("These columns name no input or output, and are not used: {}.",
                                     fmt::join(unused, ", ")));
  return read;
}

}  // namespace fieldcast::updating
