#include "fem/heat/gauges.hpp"
#include "core/settings.hpp"

namespace fieldcast::fem::heat {
namespace {

using Quantity = Gauge::Quantity;

/// The value of an enumeration whose names are listed in its order.
template <typename Enum>
Enum choose(const Setting& setting, const std::vector<std::string>& names) {
  return static_cast<Enum>(choice_index(setting, names));
}

std::vector<int> terms_named(const Setting& setting, const Description& description) {
  auto names = description.terms;
  std::erase(names, "");
  if (names.empty())
    throw InputError(setting.place(), "no boundary or source has a name. Add name = \"{}\" to one.",
                     setting.text());
  std::vector<int> terms;
  for (int i = 0; i < std::ssize(description.terms); ++i)
    if (description.terms[i] == setting.choice(names)) terms.push_back(i);
  return terms;
}

Gauge read_gauge(const std::string& name, const Section& section, std::span<const Input> inputs,
                 const Description& description) {
  Gauge gauge{.output = {name, "C"}};
  const auto require_transient = [&](const Setting& setting) {
    if (!description.transient())
      throw InputError(setting.place(), "needs a transient model. Add a duration under [model].");
  };
  const auto quantity = section.at("quantity");
  gauge.quantity = choose<Quantity>(
      quantity, {"temperature", "max_temperature", "min_temperature", "mean_temperature",
                 "heat_flow", "energy", "supplied_energy", "stored_energy", "travel"});
  if (gauge.quantity == Quantity::temperature) {
    gauge.at.emplace(measured(section.at("at"), measures::length), inputs);
    if (const auto minus = section.find("minus"))
      gauge.minus.emplace(measured(*minus, measures::length), inputs);
    if (gauge.minus) gauge.output.unit = "K";
  } else if (gauge.reads_temperature()) {
    if (section.find("on") || section.find("where"))
      gauge.surface.emplace(section, inputs);
    else
      gauge.region.emplace(section);
  } else if (gauge.quantity == Quantity::travel) {
    gauge.output.unit = description.units.symbol(measures::length);
    gauge.terms = {terms_named(section.at("of"), description).back()};
    if (gauge.terms[0] < std::ssize(description.terms) - std::ssize(description.inductors))
      throw InputError(section.at("of").place(), "does not move. Name an induction entry.");
  } else {
    gauge.output.unit = description.units.symbol(
        gauge.quantity == Quantity::heat_flow ? measures::power : measures::energy);
    if (gauge.quantity != Quantity::heat_flow) require_transient(quantity);
    if (gauge.quantity != Quantity::stored_energy)
      gauge.terms = terms_named(section.at("of"), description);
  }
  if (const auto time = section.find("time")) {
    require_transient(*time);
    gauge.time.emplace(measured(*time, measures::time), inputs, "", non_negative);
  }
  if (const auto history = section.find("history")) {
    require_transient(*history);
    gauge.history = choose<Gauge::History>(*history, {"last", "max", "min", "mean"});
  }
  return gauge;
}

}  // namespace

std::vector<Gauge> read_gauges(const Study& study, const Description& description) {
  std::vector<Gauge> gauges;
  if (const auto outputs = study.root.find("outputs"))
    for (const auto& [name, setting] : outputs->section().entries())
      gauges.push_back(read_gauge(name, setting.section(), study.inputs, description));
  return gauges;
}

}  // namespace fieldcast::fem::heat
