#include "twin/ensemble/options.hpp"

namespace fieldcast::twin {

void EnsembleOptions::read(const Section& section) {
  const auto read_table = [&](std::string_view key, auto& table, auto value_of) {
    const auto setting = section.find(key);
    if (!setting) return;
    table.clear();
    for (const auto& [name, value] : setting->section().entries())
      table[name] = (value.*value_of)();
  };
  if (const auto setting = section.find("replications")) {
    replications = setting->integer(1, limit);
    half_widths.clear();
  }
  read_table("half_width", half_widths, &Setting::positive_number);
  if (const auto setting = section.find("most_replications"))
    most_replications = setting->integer(2, limit);
  if (const auto setting = section.find("percentiles")) {
    percentiles.clear();
    for (const auto& item : setting->list()) {
      if (item.positive_number() >= 100)
        throw InputError(item.place(), "is {:g}. Give a percentage below 100.", item.number());
      percentiles.push_back(item.number());
    }
  }
  if (const auto setting = section.find("antithetic")) antithetic = setting->flag();
  read_table("controls", controls, &Setting::number);
  read_table("importance", shifts, &Setting::number);
  read_table("draw", draws, &Setting::text);
  if (const auto setting = section.find("posterior"))
    posterior = std::filesystem::absolute(setting->file());
}

}  // namespace fieldcast::twin
