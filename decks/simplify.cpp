#include "decks/simplify.hpp"

#include <algorithm>
#include <utility>

namespace fieldcast::decks {
namespace {

/// A pin lies at the end of its beam's offset, so that end becomes a node on a rigid arm.
void move_pins_to_offsets(Deck& deck) {
  for (const auto& element : deck.elements) {
    if (element.section < 0 || element.topology != Topology::line2) continue;
    auto& section = deck.sections[element.section];
    if (section.releases[0].none() && section.releases[1].none()) continue;
    for (const int end : {0, 1}) {
      const Triple offset = std::exchange(section.end_offsets[end], {});
      if (norm(offset) == 0) continue;
      const auto added = static_cast<int>(deck.nodes.size());
      const int node = std::exchange(deck.connectivity[element.first_node + end], added);
      deck.nodes.push_back({deck.nodes[node].place + offset, -1});
      deck.rigid_links.push_back({node, {added}});
      for (auto& step : deck.cases)
        for (auto* rises : {&step.loads.temperatures, &step.preload.temperatures}) {
          if (rises->empty()) continue;
          rises->resize(added + 1);
          rises->back() = (*rises)[node];
        }
    }
  }
}

/// The ends of a spring that only rounding sets apart would have a lever between them.
void close_gaps(Deck& deck) {
  double size = 0;
  for (const auto& node : deck.nodes) size = std::max(size, norm(node.place - deck.nodes[0].place));
  const auto close = [&](int node, int other) {
    const bool is_near = norm(deck.nodes[other].place - deck.nodes[node].place) < 2e-6 * size;
    if (is_near) deck.nodes[other].place = deck.nodes[node].place;
    return is_near;
  };
  for (const auto& spring : deck.springs)
    if (spring.terms.size() == 2) close(spring.terms[0].node, spring.terms[1].node);
  for (auto& bushing : deck.bushings)
    if (bushing.other >= 0 && close(bushing.node, bushing.other) &&
        norm(bushing.offset) < 2e-6 * size)
      bushing.offset = {};
}

void separate_sections(Deck& deck) {
  std::vector<bool> taken(deck.sections.size());
  for (auto& element : deck.elements) {
    if (element.section < 0) continue;
    const auto& section = deck.sections[element.section];
    if (!section.end_sizes && section.end_offsets[0] == section.end_offsets[1] &&
        section.releases[0].none() && section.releases[1].none())
      continue;
    if (taken[element.section]) {
      deck.sections.push_back(Section(section));
      element.section = static_cast<int>(deck.sections.size()) - 1;
    } else {
      taken[element.section] = true;
    }
  }
}

/// Whether no rigid motion stretches a spring between two nodes, or it leads to the ground.
bool is_bushing(const Deck& deck, std::span<const Term> terms) {
  const Term& a = terms[0];
  if ((norm(a.translation) > 0) == (norm(a.rotation) > 0)) return false;
  if (terms.size() == 1) return true;
  const Term& b = terms[1];
  const Triple span = deck.nodes[b.node].place - deck.nodes[a.node].place;
  const double size = norm(a.translation + a.rotation);
  return terms.size() == 2 && a.node != b.node &&
         norm(a.translation + b.translation) + norm(a.rotation + b.rotation) < 1e-9 * size &&
         norm(cross(span, a.translation)) <= 1e-8 * size * norm(span);
}

/// Any other spring holds a new node to the ground, and an equation gives that node its stretch.
void add_as_bushing(Deck& deck, const ScalarSpring& spring) {
  auto terms = spring.terms;
  if (!is_bushing(deck, terms)) {
    const auto stretch = static_cast<int>(deck.nodes.size());
    deck.nodes.push_back({deck.nodes[terms[0].node].place, -1});
    terms.insert(terms.begin(), {stretch, {-1, 0, 0}});
    deck.equations.push_back(terms);
    terms.resize(1);
  }
  const Triple direction = terms[0].translation + terms[0].rotation;
  const int motion = norm(terms[0].rotation) > 0 ? 3 : 0;
  Bushing bushing{
      .node = terms[0].node,
      .other = terms.size() > 1 ? terms[1].node : -1,
      .axes = axes_from(direction,
                        global_axes[std::abs(direction[1]) > std::abs(direction[0]) ? 0 : 1]),
      .where = spring.where};
  bushing.stiffness[motion] = dot(direction, direction) * spring.stiffness;
  bushing.damping[motion] = dot(direction, direction) * spring.damping;
  deck.bushings.push_back(std::move(bushing));
}

}  // namespace

void simplify(Deck& deck) {
  separate_sections(deck);
  move_pins_to_offsets(deck);
  close_gaps(deck);
  for (const auto& spring : std::exchange(deck.springs, {}))
    if (!spring.terms.empty()) add_as_bushing(deck, spring);
}

}  // namespace fieldcast::decks
