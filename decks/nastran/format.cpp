#include <algorithm>
#include <utility>

#include "decks/nastran/materials.hpp"
#include "decks/readers.hpp"

namespace fieldcast::decks {
namespace nastran {
namespace {

bool looks_like_nastran(std::string_view text) {
  for (bool first = true; !text.empty();) {
    const auto line = trimmed(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    if (line.empty() || line[0] == '$') continue;
    if (std::exchange(first, false) && line[0] == '*') return false;  // An Abaqus keyword
    const auto length = std::min(line.find_first_of(" \t,*$'"), line.size());
    if (length > 7) continue;
    const auto name = capitals(line.substr(0, length));
    const auto rest = line.substr(std::min(line.find_first_not_of(" \t,*", length), line.size()));
    if (name == "CEND" || (name == "BEGIN" && capitals(rest.substr(0, 4)) == "BULK") ||
        (name == "INCLUDE" && rest.starts_with('\'')) ||
        (name == "GRID" && rest.find_first_of("0123456789") == 0))
      return true;
  }
  return false;
}

void read_node_sets(Reader& reader) {
  reader.bulk.each("SET1", [&](const Card& card) {
    // A SET1 may equally list elements or other things, and it never changes the answer.
    for (int field = card.last(); field > 0; --field)
      if (!card.blank(field) && !card.is_integer(field) && card.word(field) != "THRU") return;
    std::vector<int> nodes;
    for (const auto& range : card.ranges(2, card.last())) {
      const auto found = reader.nodes.within(range);
      if (found.empty() && range[0] == range[1]) return;
      reader.spend(found.size(), card.where());
      for (const auto& pair : found) nodes.push_back(pair.second);
    }
    std::ranges::sort(nodes);
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    if (!nodes.empty())
      reader.deck.sets[fmt::format("SET1 {}", card.integer(1))].nodes = std::move(nodes);
  });
}

void require_distinct_elements(Reader& reader) {
  const auto twice = reader.elements.finish();
  if (!twice) return;
  std::string_view first;
  reader.bulk.each(
      "CTETRA CPENTA CHEXA CQUAD4 CQUADR CTRIA3 CTRIAR CQUAD8 CTRIA6 CBAR CBEAM CROD CONROD CTUBE",
      [&](const Card& card) {
        if (card.integer(1) != *twice) return;
        if (first.empty()) first = card.name();
        if (first != card.name())
          card.fail(fmt::format("has the id of a {}. Renumber one of them.", first));
      });
}

void read_model(Reader& reader) {
  read_settings(reader);
  refuse_unknown_cards(reader);
  read_grids(reader);
  reader.properties = reader.bulk.sets(property_cards);
  Materials materials(reader);
  read_solids(reader, materials);
  read_shells(reader, materials);
  read_beams(reader, materials);
  read_rods(reader, materials);
  require_distinct_elements(reader);
  read_springs(reader);
  read_masses(reader);
  read_links(reader);
  read_node_sets(reader);
  read_cases(reader);
}

void read_nastran(std::string_view text, Deck& deck) {
  auto lines = read_lines(text, deck.sources);
  const bool cut_short = lines.cut_short;
  Reader reader(deck, std::move(lines));
  try {
    read_model(reader);
  } catch (const InputError&) {
    // What seems to be missing may stand on a refused card, which is then the better message.
    if (cut_short || reader.incomplete) deck.sources.require_supported({});
    throw;
  }
}

}  // namespace
}  // namespace nastran

const Format nastran_format{nastran::looks_like_nastran, nastran::read_nastran};

}  // namespace fieldcast::decks
