#include <algorithm>
#include <numeric>
#include <set>

#include "decks/model_writer.hpp"
#include "decks/polynomial.hpp"

namespace fieldcast::decks {
namespace {

void write_conductors(const ModelWriter& writer, bool is_transient, Json& model) {
  const Deck& deck = writer.deck;
  std::map<int, std::set<int>> sections;  // By material.
  for (const auto& element : deck.elements)
    sections[deck.sections[element.section].material].insert(element.section);
  for (const auto& [index, own] : sections) {
    const auto& material = deck.materials[index];
    auto& entry = model["materials"].emplace_back();
    entry["conductivity"] = writer.property(material, "conductivity", material.conductivity);
    for (const int section : own) entry["region"].push_back(section_group(section));
    if (!is_transient) continue;
    entry["density"] = writer.property(material, "density", material.density);
    entry["specific_heat"] = writer.property(material, "specific_heat", material.specific_heat);
  }
}

/// Nodes with values of their own hold no whole face, unless one formula gives them all.
void add_held_nodes(const ModelWriter& writer, std::span<const HeatLoads::Held> held,
                    SharedEntries& boundaries) {
  std::vector<std::pair<int, Json>> all;
  std::vector<Triple> places;
  std::vector<double> numbers;
  for (const auto& [node, temperature] : held) {
    if (!writer.freedoms.is_in_element(node)) continue;
    const Json& value = all.emplace_back(node, writer.scaled(1, temperature)).second;
    places.push_back(writer.deck.nodes[node].place);
    if (value.is_number()) numbers.push_back(value.get<double>());
  }
  const bool vary =
      numbers.size() == all.size() && std::set(numbers.begin(), numbers.end()).size() > 2;
  const auto formula = vary ? polynomial_through(places, numbers) : std::nullopt;
  for (const auto& [node, value] : all)
    boundaries.add({{"temperature", formula ? Json(*formula) : value}}, "covering", node);
}

/// Radiation is written out, because a deck has its own scale of temperature and its own constant.
Json exchange_of(const ModelWriter& writer, const HeatLoads::Exchange& exchange) {
  const Json ambient = writer.scaled(1, exchange.ambient);
  if (!exchange.radiates)
    return {{"ambient", ambient}, {"convection", writer.scaled(1, exchange.coefficient)}};
  const auto flux = fmt::format("({0}) * (({1} - ({2}))^4 - abs(T - ({2}))^3 * (T - ({2})))",
                                writer.deck.stefan_boltzmann, ModelWriter::bracketed(ambient),
                                writer.deck.absolute_zero);
  return {{"flux", writer.scaled(flux, exchange.coefficient)}};
}

/// A first guess for the steady state. Radiation has no slope near absolute zero.
double steady_guess(const Deck& deck, const HeatLoads& loads) {
  std::vector<double> known;
  known.reserve(loads.held.size() + loads.exchanges.size());
  for (const auto& held : loads.held) known.push_back(held.temperature.value.number());
  for (const auto& exchange : loads.exchanges) known.push_back(exchange.ambient.value.number());
  const double mean =
      known.empty() ? 0
                    : std::reduce(known.begin(), known.end()) / static_cast<double>(known.size());
  return std::ranges::any_of(loads.exchanges, &HeatLoads::Exchange::radiates)
             ? std::max(mean, deck.absolute_zero + 200)
             : std::max(mean, 0.0);
}

}  // namespace

void write_heat(ModelWriter& writer, const Case& step, Json& model) {
  const Deck& deck = writer.deck;
  write_conductors(writer, step.duration > 0, model);
  SharedEntries boundaries, sources;
  add_held_nodes(writer, step.heat.held, boundaries);
  for (const auto& [face, inward] : step.heat.fluxes)
    boundaries.add({{"flux", writer.scaled(1, inward)}}, "faces", face);
  for (const auto& exchange : step.heat.exchanges)
    boundaries.add(exchange_of(writer, exchange), "faces", exchange.face);
  for (const auto& [element, power_density] : step.heat.sources)
    sources.add({{"power_density", writer.scaled(1, power_density)}}, "elements", element);
  std::move(boundaries).append_to(model["boundaries"] = Json::array(), writer);
  std::move(sources).append_to(model["sources"] = Json::array(), writer, "region");

  if (step.duration == 0) {
    model["initial_temperature"] = steady_guess(deck, step.heat);
    return;
  }
  const auto initial = writer.polynomial_over_elements(deck.initial_temperatures);
  if (!initial)
    throw InputError(deck.sources.place(step.where),
                     "starts from temperatures that are not uniform, linear or quadratic in space, "
                     "which is not supported. Name the deck as a heat study's `geometry`, and give "
                     "that an initial_temperature.");
  model.update({{"duration", step.duration}, {"initial_temperature", *initial}});
}

}  // namespace fieldcast::decks
