#include "decks/simplify.hpp"

#include <utility>

namespace fieldcast::decks {
namespace {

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
  for (const auto& spring : std::exchange(deck.springs, {}))
    if (!spring.terms.empty()) add_as_bushing(deck, spring);
}

}  // namespace fieldcast::decks
