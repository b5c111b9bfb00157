#pragma once

#include <algorithm>

#include "core/expression.hpp"
#include "core/section.hpp"

// Forms of setting that several sections share. Each throws InputError for any other form.
namespace fieldcast {

/// The items of a list, or else the value itself.
[[nodiscard]] inline std::vector<Setting> one_or_more(const Setting& setting) {
  return setting.is_list() ? setting.list() : std::vector{setting};
}

/// The index of the setting's text in `choices`.
[[nodiscard]] inline std::size_t choice_index(const Setting& setting,
                                              const std::vector<std::string>& choices) {
  return std::find(choices.begin(), choices.end(), setting.choice(choices)) - choices.begin();
}

/// A number, or a formula of numbers, from `low` to `high`.
[[nodiscard]] inline double number_between(const Setting& setting, double low, double high) {
  return Expression(setting, {}, "", {low, high, true})({});
}

/// The entries of a table whose keys are names of `outputs`.
[[nodiscard]] inline std::vector<std::pair<std::string, Setting>> entries_by_output(
    const Setting& table, std::span<const std::string> outputs) {
  auto entries = table.section().entries();
  for (const auto& [name, setting] : entries)
    if (std::find(outputs.begin(), outputs.end(), name) == outputs.end())
      throw InputError(setting.place(), "is not an output. {}", suggest(name, outputs));
  return entries;
}

}  // namespace fieldcast
