#include "fem/heat/monitors.hpp"
#include "core/settings.hpp"
#include "fem/heat/induction.hpp"

namespace fieldcast::fem::heat {
namespace {

using Quantity = Monitor::Quantity;

/// The value of an enumeration whose names are listed in its order.
template <typename Enum>
Enum choose(const Setting& setting, const std::vector<std::string>& names) {
  return static_cast<Enum>(choice_index(setting, names));
}

std::vector<int> terms_named(const Setting& setting, const Description& description) {
  std::vector<std::string> names;
  for (const auto& term : description.terms)
    if (!term->name.empty()) names.push_back(term->name);
  if (names.empty())
    throw InputError(setting.place(), "no boundary or source has a name. Add name = \"{}\" to one.",
                     setting.text());
  std::vector<int> terms;
  for (int i = 0; i < std::ssize(description.terms); ++i)
    if (description.terms[i]->name == setting.choice(names)) terms.push_back(i);
  return terms;
}

Monitor read_monitor(const std::string& name, const Section& section, std::span<const Input> inputs,
                     const Description& description) {
  Monitor monitor{.output = {name, "C"}};
  const auto require_transient = [&](const Setting& setting) {
    if (!description.transient())
      throw InputError(setting.place(), "needs a transient model. Add a duration under [model].");
  };
  const auto quantity = section.at("quantity");
  monitor.quantity = choose<Quantity>(
      quantity, {"temperature", "max_temperature", "min_temperature", "mean_temperature",
                 "heat_flow", "energy", "supplied_energy", "stored_energy", "travel"});
  if (monitor.quantity == Quantity::temperature) {
    monitor.at.emplace(measured(section.at("at"), measures::length), inputs);
    if (const auto minus = section.find("minus"))
      monitor.minus.emplace(measured(*minus, measures::length), inputs);
    if (monitor.minus) monitor.output.unit = "K";
  } else if (monitor.reads_temperature()) {
    if (section.find("on") || section.find("where"))
      monitor.surface.emplace(section, inputs);
    else
      monitor.region.emplace(section);
  } else if (monitor.quantity == Quantity::travel) {
    monitor.output.unit = description.units.symbol(measures::length);
    monitor.terms = {terms_named(section.at("of"), description).back()};
    if (dynamic_cast<const Inductor*>(description.terms[monitor.terms[0]].get()) == nullptr)
      throw InputError(section.at("of").place(), "does not move. Name an induction entry.");
  } else {
    monitor.output.unit = description.units.symbol(
        monitor.quantity == Quantity::heat_flow ? measures::power : measures::energy);
    if (monitor.quantity != Quantity::heat_flow) require_transient(quantity);
    if (monitor.quantity != Quantity::stored_energy)
      monitor.terms = terms_named(section.at("of"), description);
  }
  if (const auto time = section.find("time")) {
    require_transient(*time);
    monitor.time.emplace(measured(*time, measures::time), inputs, "", non_negative);
  }
  if (const auto history = section.find("history")) {
    require_transient(*history);
    monitor.history = choose<Monitor::History>(*history, {"last", "max", "min", "mean"});
  }
  return monitor;
}

}  // namespace

std::vector<Monitor> read_monitors(const Study& study, const Description& description) {
  std::vector<Monitor> monitors;
  if (const auto outputs = study.root.find("outputs"))
    for (const auto& [name, setting] : outputs->section().entries())
      monitors.push_back(read_monitor(name, setting.section(), study.inputs, description));
  // A deck does not say which scale its temperatures are on.
  if (study.root.at("model").section().find("deck"))
    for (auto& monitor : monitors)
      if (monitor.reads_temperature()) monitor.output.unit.clear();
  return monitors;
}

}  // namespace fieldcast::fem::heat
