#include "decks/wind/frame.hpp"
#include "decks/wind/inertia.hpp"
#include "decks/wind/spring_matrix.hpp"
#include "decks/wind/subdyn.hpp"

namespace fieldcast::decks::wind {
namespace {

/// Calls `add(member, property)` for the members of one `type`. Each row of their table that is
/// used becomes a property once, by `read(row)`.
template <typename Read, typename Add>
void for_members_of(Member::Type type, std::span<const Member> members, const NumberedTable& table,
                    const Read& read, const Add& add) {
  std::map<int, decltype(read(Row()))> properties;
  for (const auto& member : members) {
    if (member.type != type) continue;
    const int index = table.index(member.property_sets[0]);
    if (!properties.contains(index)) properties.emplace(index, read(table.rows()[index]));
    add(member, properties.at(index));
  }
}

void add_subdyn_cables(const InputFile& file, std::span<const Member> members, Deck& deck) {
  auto& sources = deck.sources;
  const auto read = [&](const Row& row) {
    if (read_number(sources, row[3], "T0").number != 0)
      sources.refuse("a cable with a pretension T0", row[3]);
    const auto name = fmt::format("CablePropSet {}", row[0]);
    const int material = add_material(
        deck, name,
        sources.parameter(name + " EA", read_number(sources, row[1], "EA", Sign::positive)), 0,
        sources.parameter(name + " MatDens",
                          read_number(sources, row[2], "MatDens", Sign::non_negative)));
    return add_section(deck, {.kind = Section::Kind::rod,
                              .where = row[0],
                              .material = material,
                              .sizes = {{"area", 1}}});
  };
  for_members_of(Member::Type::cable, members,
                 {sources, file.table(file.find("NCablePropSets"), 4), "cable property set"}, read,
                 [&](const Member& member, int section) {
                   add_line(deck, section, member.nodes[0], member.nodes[1], member.name);
                 });
}

void add_subdyn_springs(const InputFile& file, std::span<const Member> members, Deck& deck) {
  auto& sources = deck.sources;
  const auto read = [&](const Row& row) {
    std::vector<SpringMatrix::Entry> entries;
    for (int i = 0; i < 6; ++i)
      for (int j = i; j < 6; ++j) {
        const auto name = fmt::format("k{}{}", i + 1, j + 1);
        entries.push_back({i, j, name, read_number(sources, row[1 + entries.size()], name)});
      }
    return SpringMatrix(sources, fmt::format("SpringPropSet {}", row[0]), row[0], entries);
  };
  for_members_of(Member::Type::spring, members,
                 {sources, file.table(file.find("NSpringPropSets"), 22), "spring property set"},
                 read, [&](const Member& member, const SpringMatrix& matrix) {
                   matrix.add_to(deck, member.nodes[0], member.nodes[1], member.axes);
                 });
}

/// Links that touch become one body, since a node can follow only one other.
void add_subdyn_rigid_links(const InputFile& file, std::span<const Member> members, Deck& deck) {
  auto& sources = deck.sources;
  Groups bodies(deck.nodes.size());
  const auto read = [&](const Row& row) {
    const Token density = read_number(sources, row[1], "MatDens", Sign::non_negative);
    return sources.parameter(fmt::format("RigidPropSet {} MatDens", row[0]), density);
  };
  const auto add = [&](const Member& member, const Value& density) {
    bodies.join(member.nodes[0], member.nodes[1]);
    PointMass bar{member.nodes[0], density * member.length, member.length / 2 * member.axes[2]};
    for (const int across : {0, 1})
      add_moment(bar, density * (std::pow(member.length, 3) / 12), member.axes[across]);
    deck.masses.push_back(std::move(bar));
  };
  for_members_of(Member::Type::rigid, members,
                 {sources, file.table(file.find("NRigidPropSets"), 2), "rigid property set"}, read,
                 add);

  std::map<int, RigidLink> links;
  for (int node = 0; node < std::ssize(deck.nodes); ++node)
    if (const int leader = bodies.leader(node); leader != node)
      links.try_emplace(leader, RigidLink{leader}).first->second.nodes.push_back(node);
  // A node that is held cannot follow another.
  for (const auto& support : deck.cases.back().supports)
    if (const auto link = links.find(bodies.leader(support.node)); link != links.end())
      for (int& node : link->second.nodes)
        if (node == support.node) std::swap(node, link->second.reference);
  for (auto& each : links) deck.rigid_links.push_back(std::move(each.second));
}

}  // namespace

void add_subdyn_links(const InputFile& file, std::span<const Member> members, Deck& deck) {
  add_subdyn_cables(file, members, deck);
  add_subdyn_springs(file, members, deck);
  add_subdyn_rigid_links(file, members, deck);
}

}  // namespace fieldcast::decks::wind
