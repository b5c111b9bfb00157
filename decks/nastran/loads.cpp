#include "decks/nastran/loads.hpp"

namespace fieldcast::decks::nastran {

void missing_set(const Reader& reader, std::string_view kind, const Selection& set) {
  throw InputError(
      reader.deck.sources.place(set.where),
      "selects the {} set {}, which no card defines. Add its cards, or correct the id.", kind,
      set.id);
}

LoadSets::LoadSets(Reader& reader)
    : reader_(reader),
      cards_(reader.bulk.sets(load_cards)),
      temperature_cards_(reader.bulk.sets(temperature_cards)),
      combinations_(reader.bulk.index("LOAD")),
      default_temperatures_(definitions_on(reader, "TEMPD", 2)) {}

const Loading& LoadSets::plain(Id id) {
  const auto [found, is_new] = read_.try_emplace(id);
  auto& loading = found->second;
  if (!is_new) return loading;
  std::vector<Token> magnitudes;
  for (const auto& entry : cards_.at(id)) {
    // Beside a LOAD of the same id, Nastran takes only enforced motions.
    if (combinations_.contains(id) && entry.name != "SPCD")
      reader_.bulk.card(entry).fail("has the id of a LOAD card. Renumber one of them.");
    read_load(reader_, reader_.bulk.card(entry), loading, magnitudes);
  }
  if (magnitudes.empty()) return loading;
  const Value factor =
      reader_.deck.sources.parameter(fmt::format("LOAD {}", id), 1, std::move(magnitudes));
  const auto apply = [&](auto& loads) {
    for (auto& load : loads) load.scale.value = factor;
  };
  apply(loading.loads.nodal);
  apply(loading.loads.pressures);
  apply(loading.loads.lines);
  apply(loading.loads.gravity);
  for (auto& support : loading.enforced) support.value = support.value * factor;
  return loading;
}

void LoadSets::add_scaled(const Loading& part, const Scale& scale, std::string_view where,
                          Loading& sum) {
  const auto append = [&](const auto& loads, auto& to) {
    if (loads.empty()) return;
    reader_.spend(loads.size(), where);
    const Scale product{scale.value * loads[0].scale.value, scale.curve, scale.phase};
    for (auto load : loads) {
      load.scale = product;
      to.push_back(std::move(load));
    }
  };
  append(part.loads.nodal, sum.loads.nodal);
  append(part.loads.pressures, sum.loads.pressures);
  append(part.loads.lines, sum.loads.lines);
  append(part.loads.gravity, sum.loads.gravity);
  reader_.spend(1 + part.objections.size() + part.enforced.size(), where);
  sum.objections.insert(sum.objections.end(), part.objections.begin(), part.objections.end());
  if (!part.loads.spin || scale.value.number() == 0) return;
  if (sum.loads.spin || scale.value.number() < 0)
    return sum.objections.push_back({"RFORCE beside another, or with a negative factor", where});
  // The factor is on the force, which goes with the square of the speed.
  sum.loads.spin = part.loads.spin;
  sum.loads.spin->revolutions = sum.loads.spin->revolutions * pow(scale.value, 0.5);
}

void LoadSets::add(const Selection& set, const Scale& scale, Loading& sum) {
  const auto combination = combinations_.find(set.id);
  if (cards_.contains(set.id)) {
    const auto& part = plain(set.id);
    add_scaled(part, scale, set.where, sum);
    for (const auto& [node, motion, value] : part.enforced)
      sum.enforced.push_back({node, motion, value * scale.value});
  } else if (combination == combinations_.end()) {
    missing_set(reader_, "load", set);
  }
  if (combination == combinations_.end()) return;

  const auto card = reader_.bulk.card(combination->second);
  const auto [overall, is_new] = combination_factors_.try_emplace(set.id);
  if (is_new && card.real(2) != 0)
    overall->second = card.real(2) * reader_.deck.sources.parameter(fmt::format("LOAD {}", set.id),
                                                                    1, {card.token(2)});
  for (int field = 3, last = card.last(); field <= last; field += 2) {
    if (card.blank(field) && card.blank(field + 1)) continue;
    const Id id = card.integer(field + 1);
    if (combinations_.contains(id) && !cards_.contains(id)) {
      sum.objections.push_back(objection_to(card, "that combines another LOAD"));
      continue;
    }
    if (!cards_.contains(id)) missing_set(reader_, "load", {id, card.where()});
    const auto& part = plain(id);
    if (!part.enforced.empty()) sum.objections.push_back(objection_to(card, "that combines SPCD"));
    add_scaled(part, {scale.value * overall->second * card.real(field), scale.curve, scale.phase},
               card.where(), sum);
  }
}

std::vector<double> LoadSets::temperatures(const Selection& set, Loading& sum) {
  const auto& deck = reader_.deck;
  const auto usual = default_temperatures_.find(set.id);
  const bool has_default = usual != default_temperatures_.end();
  if (!has_default && !temperature_cards_.contains(set.id))
    missing_set(reader_, "temperature", set);
  reader_.spend(deck.nodes.size(), set.where);
  std::vector<double> result(deck.nodes.size(),
                             has_default ? usual->second.card.real(usual->second.field + 1) : 0);
  std::vector<bool> given(deck.nodes.size(), has_default);
  bool refused = false;
  for (const auto& entry : temperature_cards_[set.id]) {
    const auto card = reader_.bulk.card(entry);
    reader_.spend(1, set.where);
    if (card.name() != "TEMP") {
      sum.objections.push_back(objection_to(card));
      refused = true;
      continue;
    }
    for (int field = 2, last = card.last(); field <= last; field += 2) {
      if (card.blank(field)) continue;
      const int node = reader_.node(card, field);
      result[node] = card.real(field + 1);
      given[node] = true;
    }
  }
  for (const int node : deck.connectivity)
    if (!given[node] && !refused)
      throw InputError(deck.sources.place(set.where),
                       "selects the temperature set {}, which has none for GRID {}. Add a TEMPD.",
                       set.id, deck.nodes[node].number);
  return result;
}

void LoadSets::add_temperatures(const Subcase& subcase, double factor, Loading& sum) {
  if (subcase["TEMP(LOAD)"] == 0) return;
  const auto& set = subcase.selections.at("TEMP(LOAD)");
  const auto final = temperatures(set, sum);
  const auto& references = reader_.reference_temperatures;
  std::vector<double> initial(final.size(), references.empty() ? 0 : *references.begin());
  if (subcase["TEMP(INIT)"] != 0)
    initial = temperatures(subcase.selections.at("TEMP(INIT)"), sum);
  else if (references.size() > 1)
    sum.objections.push_back({"TEMP(LOAD) on materials that differ in TREF", set.where});
  sum.loads.temperatures.resize(final.size());
  for (std::size_t i = 0; i < final.size(); ++i)
    sum.loads.temperatures[i] += factor * (final[i] - initial[i]);
}

}  // namespace fieldcast::decks::nastran
