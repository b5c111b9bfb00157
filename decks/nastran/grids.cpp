#include <algorithm>
#include <numbers>

#include "decks/nastran/reader.hpp"

namespace fieldcast::decks::nastran {
namespace {

/// Resolves coordinate systems, which may rest on each other and on grid points in any order.
class SystemResolver {
 public:
  /// `frames` has the system in which each node's place is still given.
  SystemResolver(Reader& reader, const std::vector<Id>& frames) : reader_(reader), frames_(frames) {
    reader.systems[0] = {};
    for (const auto& [id, entry] : reader.bulk.index("CORD2R CORD2C CORD2S"))
      definitions_.emplace(id, Definition{reader.bulk.card(entry), 1});
    for (const auto* name : {"CORD1R", "CORD1C", "CORD1S"})
      for (const auto& [id, definition] : definitions_on(reader, name, 4))
        if (!definitions_.emplace(id, definition).second)
          definition.card.fail("has the id of another coordinate system. Renumber one of them.");
  }

  void resolve_all() {
    for (const auto& [id, definition] : definitions_) resolve(id, definition.card, 0);
  }

 private:
  const System& resolve(Id id, const Card& user, int depth) {
    if (const auto known = reader_.systems.find(id); known != reader_.systems.end())
      return known->second;
    const auto found = definitions_.find(id);
    if (found == definitions_.end())
      user.fail(fmt::format("needs the coordinate system {}, which is missing. Add it.", id));
    const auto& [card, field] = found->second;
    if (depth == 200)
      card.fail("rests on itself, or on a chain of 200 systems. Define it in the basic system.");
    std::array<Triple, 3> points{};
    for (int i = 0; i < 3; ++i) {
      if (card.name()[4] == '2') {
        points[i] = resolve(card.integer(2, 0), card, depth + 1).place(card.triple(3 + 3 * i));
      } else {
        const int node = reader_.node(card, field + 1 + i);
        points[i] = resolve(frames_[node], card, depth + 1).place(reader_.place(node));
      }
    }
    const auto [z, x, y] = axes_from(points[1] - points[0], points[2] - points[0]);
    if (!(norm(y) > 0.5)) card.fail("has its three points on one line. Move one of them.");
    return reader_.systems[id] = {card.name()[5], points[0], {x, y, z}};
  }

  Reader& reader_;
  const std::vector<Id>& frames_;
  std::map<Id, Definition> definitions_;
};

/// A scalar element declares the points that it names without a component.
void read_scalar_points(Reader& reader) {
  std::set<Id> ids;
  reader.bulk.each("SPOINT", [&](const Card& card) {
    for (const auto& [first, final] : card.ranges(1, card.last())) {
      reader.spend(10 * std::min<Id>(final - first + 1, Id{1} << 40), card.where());
      for (Id id = first; id <= final; ++id) {
        if (reader.nodes.find(id) >= 0)
          card.fail(fmt::format("has the id of GRID {}. Renumber one of them.", id));
        ids.insert(id);
      }
    }
  });
  reader.bulk.each(
      "CELAS1 CELAS2 CELAS3 CELAS4 CDAMP1 CDAMP2 CDAMP3 CDAMP4 CMASS1 CMASS2 CMASS3 CMASS4",
      [&](const Card& card) {
        const bool has_components = card.name().back() < '3';
        for (const int field : {3, has_components ? 5 : 4})
          if (const Id id = card.integer(field, 0);
              id > 0 && reader.nodes.find(id) < 0 &&
              (!has_components || card.motions(field + 1).none()))
            ids.insert(id);
      });
  for (const Id id : ids) {
    reader.nodes.add(id, static_cast<int>(reader.deck.nodes.size()));
    reader.deck.nodes.push_back({.place = {}, .number = id});
  }
  if (!ids.empty()) reader.nodes.finish();
}

}  // namespace

Triple System::place(const Triple& coordinates) const {
  constexpr double degree = std::numbers::pi / 180;
  const double r = coordinates[0], theta = coordinates[1] * degree, phi = coordinates[2] * degree;
  if (kind == 'R') return origin + along(axes, coordinates);
  if (kind == 'C')
    return origin + along(axes, {r * std::cos(theta), r * std::sin(theta), coordinates[2]});
  return origin + r * along(axes, {std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi),
                                   std::cos(theta)});
}

Axes System::axes_at(const Triple& point) const {
  if (kind == 'R') return axes;
  const Triple arm = point - origin, across = cross(axes[2], arm);
  // On the axis, the angle about it is taken as zero.
  const Triple around = norm(across) > 1e-12 * norm(arm) ? normalized(across) : axes[1];
  if (kind == 'C') return {cross(around, axes[2]), around, axes[2]};
  const Triple outward = norm(arm) > 0 ? normalized(arm) : axes[2];
  return {outward, cross(around, outward), around};
}

void read_grids(Reader& reader) {
  auto& deck = reader.deck;
  Card defaults(deck.sources);
  reader.bulk.each("GRDSET", [&](const Card& card) {
    if (defaults.last() > 0 && !card.same_as(defaults))
      card.fail("is the second of its kind. Remove one of them.");
    defaults = card;
  });
  const auto source = [&](const Card& card, int field) -> const Card& {
    return card.blank(field) ? defaults : card;
  };

  std::vector<Id> frames, output_frames;
  deck.nodes.reserve(reader.bulk.count("GRID"));
  deck.expect_elements(reader.bulk.count("CTETRA CPENTA CHEXA CTRIA3 CQUAD4"));
  reader.bulk.each_unique("GRID", [&](const Card& card) {
    const int index = static_cast<int>(deck.nodes.size());
    deck.nodes.push_back({card.triple(3), card.integer(1)});
    reader.nodes.add(deck.nodes.back().number, index);
    frames.push_back(source(card, 2).integer(2, 0));
    output_frames.push_back(source(card, 6).integer(6, 0));
    if (output_frames.back() == -1) {
      reader.refuse(card, "of a fluid");
      output_frames.back() = 0;
    }
    const auto held = source(card, 7).motions(7);
    for (int motion = 0; motion < 6; ++motion)
      if (held[motion]) reader.permanent_supports.push_back({index, motion});
    if (source(card, 8).integer(8, 0) != 0) reader.refuse(card, "in a superelement");
  });
  reader.nodes.finish();
  reader.first_scalar_point = static_cast<int>(deck.nodes.size());
  SystemResolver(reader, frames).resolve_all();

  const auto system_of = [&](Id id, const Node& node) -> const System& {
    if (!reader.systems.contains(id))
      reader.bulk.each("GRID", [&](const Card& card) {
        if (card.integer(1) == node.number)
          card.fail(fmt::format("names the coordinate system {}, which is missing. Add it.", id));
      });
    return reader.systems.at(id);
  };
  std::map<Axes, int> known_axes{{global_axes, -1}};
  for (std::size_t i = 0; i < frames.size(); ++i) {
    auto& node = deck.nodes[i];
    if (frames[i] != 0) node.place = system_of(frames[i], node).place(node.place);
    if (!(norm(node.place) < 1e60))
      throw InputError({deck.sources.files()[0].path.string()},
                       "GRID {} is too far from the origin. Correct its coordinates.", node.number);
    if (output_frames[i] == 0) continue;
    const auto axes = system_of(output_frames[i], node).axes_at(node.place);
    const auto [found, is_new] = known_axes.try_emplace(
        {rounded(axes[0]), rounded(axes[1]), rounded(axes[2])}, deck.axes.size());
    if (is_new) deck.axes.push_back(axes);
    node.axes = found->second;
  }
  read_scalar_points(reader);
}

}  // namespace fieldcast::decks::nastran
