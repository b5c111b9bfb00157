#include <algorithm>

#include "decks/model_writer.hpp"

namespace fieldcast::decks {
namespace {

Json diagonal_of(const ModelWriter& writer, const std::array<Value, 6>& values) {
  Json terms;
  for (int i = 0; i < 6; ++i)
    if (!values[i].is_zero()) terms[ModelWriter::names_of(1U << i)] = writer.value(values[i]);
  return terms;
}

void write_mass(ModelWriter& writer, const PointMass& mass, Json& model) {
  const double factor = writer.deck.mass_factor;
  Json entry{{"on", writer.node(mass.node)},
             {"coupling", "rigid"},
             {"mass", writer.value(factor * mass.mass)},
             {"offset", ModelWriter::vector(mass.offset)}};
  // Rounding may have spoilt the symmetry of a tensor that was turned, or made a zero negative.
  const double noise =
      1e-12 * (mass.inertia[0][0] + mass.inertia[1][1] + mass.inertia[2][2]).number();
  for (int i = 0; i < 3 && mass.inertia != PointMass().inertia; ++i)
    for (int j = 0; j < 3; ++j) {
      const Value& term = mass.inertia[std::min(i, j)][std::max(i, j)];
      const bool is_zero = i == j && term.number() < 0 && term.number() > -noise;
      entry["inertia"][i][j] = writer.value(is_zero ? Value() : factor * term);
    }
  model["masses"].push_back(std::move(entry));
}

void write_bushing(ModelWriter& writer, const Bushing& bushing, Json& model) {
  auto stiffness = diagonal_of(writer, bushing.stiffness),
       damping = diagonal_of(writer, bushing.damping);
  if (stiffness.is_null() && damping.is_null()) return;
  Json entry{{"on", writer.node(bushing.node)},
             {"coupling", bushing.other < 0 ? "rigid" : "distributed"},
             {"offset", ModelWriter::vector(bushing.offset)}};
  if (bushing.other >= 0) entry["to"] = writer.node(bushing.other);
  ModelWriter::set_axes(entry, bushing.axes);
  const auto* table = stiffness.is_null() ? "dampers" : "springs";
  if (!stiffness.is_null()) entry["stiffness"] = std::move(stiffness);
  if (!damping.is_null()) entry["damping"] = std::move(damping);
  model[table].push_back(std::move(entry));
}

void write_equation(ModelWriter& writer, std::span<const Term> equation, Json& model) {
  Json terms;
  for (const auto& [node, translation, rotation] : equation) {
    Json term;
    for (int i = 0; i < 6; ++i)
      if (const double weight = (i < 3 ? translation : rotation)[i % 3]; weight != 0)
        term[ModelWriter::names_of(1U << i)] = weight;
    if (term.is_null()) continue;
    term["on"] = writer.node(node);
    terms.push_back(std::move(term));
  }
  if (!terms.is_null()) model["constraints"].emplace_back()["terms"] = std::move(terms);
}

}  // namespace

void write_joints(ModelWriter& writer, Json& model) {
  const Deck& deck = writer.deck;
  for (const auto& mass : deck.masses) write_mass(writer, mass, model);
  for (const auto& bushing : deck.bushings) write_bushing(writer, bushing, model);
  for (const auto& equation : writer.freedoms.equations()) write_equation(writer, equation, model);
  for (const auto& link : deck.rigid_links) {
    if (!writer.freedoms.is_whole(link)) continue;
    auto nodes = link.nodes;
    nodes.push_back(link.reference);
    model["links"].emplace_back()["on"] = writer.place("nodes", nodes);
  }
  for (const auto& link : deck.distributing_links) {
    if (!link.nodes.empty()) continue;
    auto& entry = model["springs"].emplace_back(Json{{"on", writer.node(link.reference)},
                                                     {"to", writer.place("faces", link.faces)},
                                                     {"coupling", "distributed"},
                                                     {"fix", ModelWriter::names_of(link.motions)}});
    ModelWriter::set_axes(entry, deck.axes_of(link.reference));
  }
  for (const auto& [slave, master, gap] : deck.ties) {
    auto& entry = model["ties"].emplace_back(Json{{"on", slave}, {"to", master}});
    if (gap) entry["gap"] = *gap;
  }
}

}  // namespace fieldcast::decks
