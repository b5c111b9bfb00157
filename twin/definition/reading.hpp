#pragma once

#include "core/section.hpp"

// Helpers for reading model files.
namespace fieldcast::twin {

/// The entries of a table that may be absent.
[[nodiscard]] inline std::vector<std::pair<std::string, Setting>> entries_under(
    const Section& section, std::string_view key) {
  const auto table = section.find(key);
  return table ? table->section().entries() : std::vector<std::pair<std::string, Setting>>();
}

/// The value of `name = value` or of `name = { value = ..., unit = "..." }`, and the unit.
[[nodiscard]] inline std::pair<Setting, std::string> value_and_unit(const Setting& setting) {
  if (!setting.is_section()) return {setting, ""};
  const auto unit = setting.section().find("unit");
  return {setting.section().at("value"), unit ? unit->text() : ""};
}

/// Throws InputError, with a suggestion, if no item has that name.
template <class Items>
std::size_t index_named(const Items& items, const std::string& name, const Place& place) {
  std::vector<std::string> names;
  for (const auto& item : items) {
    if (item.name == name) return names.size();
    names.push_back(item.name);
  }
  throw InputError(place, "'{}' is not known here. {}", name, suggest(name, names));
}

}  // namespace fieldcast::twin
