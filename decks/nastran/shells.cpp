#include <algorithm>
#include <numbers>

#include "decks/nastran/materials.hpp"

namespace fieldcast::decks::nastran {
namespace {

struct ShellProperty {
  Section section;
  Set* set = nullptr;
  bool oriented = false;
  bool laminate = false;
  std::string thickness_name;  ///< Of a PSHELL's parameter.
  double thickness = 0;
  /// By the orientation, the offset and the thickness that elements give.
  std::map<std::array<double, 5>, int> variants;
};

void read_plain_wall(Reader& reader, Materials& materials, const Card& card, ShellProperty& wall) {
  const Id membrane = card.integer(2, 0), bending = card.integer(4, 0), shear = card.integer(6, 0);
  if (membrane == 0) return reader.refuse(card, "without a membrane material");
  if (bending < 0) return reader.refuse(card, "in plane strain");
  if (bending == 0) return reader.refuse(card, "without a bending material");
  if (bending != membrane || (shear != 0 && shear != membrane))
    return reader.refuse(card, "with several materials");
  if (card.integer(11, 0) != 0) return reader.refuse(card, "with a coupling material MID4");
  if (card.real(5, 1) <= 0) return reader.refuse(card, "without bending stiffness");

  const auto material = materials.find(card, 2, Materials::Use::shell);
  auto& section = wall.section;
  wall.oriented = !material.isotropic;
  wall.thickness = card.real(3);
  wall.thickness_name = fmt::format("PSHELL {} T", card.integer(1));
  section.plies = {{material.index, reader.parameter(card, 3, "T")}};
  section.bending_factor = card.real(5, 1);
  section.extra_mass = reader.parameter(card, 8, "NSM");
  if (shear != 0 && reader.deck.materials[material.index].name.starts_with("MAT2"))
    reader.refuse(card, "with a MAT2 for transverse shear");
  if (shear == 0 && !material.rigid_in_shear) section.shear_factor = 1000;
  // The default is usually written out as 0.833333.
  if (shear != 0 && !card.blank(7) && std::abs(card.positive(7) * 1.2 - 1) > 1e-4)
    section.shear_factor = card.real(7) * 1.2;
}

void read_laminate(Reader& reader, Materials& materials, const Card& card, ShellProperty& wall) {
  const bool global = card.name() == "PCOMPG";
  auto& plies = wall.section.plies;
  std::vector<int> angle_fields;
  Section::Ply ply;
  for (int at = global ? 10 : 9, last = card.last(); at - global <= last; at += global ? 8 : 4) {
    if (card.blank(at - global) && card.blank(at) && card.blank(at + 1) && card.blank(at + 2) &&
        card.blank(at + 3))
      continue;
    // A blank material or thickness is that of the ply before.
    if (plies.empty() || !card.blank(at)) {
      const auto material = materials.find(card, at, Materials::Use::shell, card.real(6));
      ply.material = material.index;
      wall.oriented = wall.oriented || !material.isotropic;
    }
    if ((plies.empty() || !card.blank(at + 1)) && card.positive(at + 1) > 0)
      ply.thickness = reader.parameter(card, at + 1, fmt::format("T{}", plies.size() + 1));
    plies.push_back(ply);
    angle_fields.push_back(at + 2);
  }
  if (plies.empty() || plies.size() > 2000) card.fail("needs from 1 to 2000 plies. Correct it.");
  for (std::size_t i = 0; i < plies.size() && wall.oriented; ++i)
    plies[i].angle = reader.parameter(card, angle_fields[i], fmt::format("THETA{}", i + 1));

  if (card.word(8) == "SYM") {
    const auto half = plies;
    plies.insert(plies.end(), half.rbegin(), half.rend());
  } else if (!card.blank(8)) {
    reader.refuse(card, "with LAM = " + card.word(8));
  }
  for (const auto& each : plies) wall.thickness += each.thickness.number();
  if (!card.blank(2)) {
    Value total;
    for (const auto& each : plies) total = total + each.thickness;
    wall.section.offset = card.real(2) + total / 2;
  }
  wall.laminate = true;
  wall.section.extra_mass = reader.parameter(card, 3, "NSM");
  if (card.real(7) != 0) reader.refuse_structural_damping(card);
}

ShellProperty read_shell_property(Reader& reader, Materials& materials, const Card& element,
                                  Id id) {
  const auto card = reader.property(element, id, "PSHELL PCOMP PCOMPG");
  ShellProperty wall{{.kind = Section::Kind::shell, .where = (card ? *card : element).where()},
                     &reader.deck.sets[fmt::format("{} {}", card ? card->name() : "PSHELL", id)]};
  if (card)
    (card->name() == "PSHELL" ? read_plain_wall : read_laminate)(reader, materials, *card, wall);
  return wall;
}

/// Where the four kinds of shell card keep what.
struct ShellLayout {
  std::string_view names;
  Topology linear, quadratic;
  int angle, offset, thicknesses, relative;
};

Triple material_direction(const Reader& reader, const Card& card, const ShellLayout& layout,
                          std::span<const int> nodes, int corners) {
  const auto corner = [&](int i) { return reader.place(nodes[i % corners]); };
  const Triple normal = normalized(cross(corner(2) - corner(0), corner(3) - corner(1)));
  Triple direction{};
  if (card.is_integer(layout.angle)) {
    Triple centre{};
    for (int i = 0; i < corners; ++i) centre = centre + 1.0 / corners * corner(i);
    direction = reader.system(card, layout.angle).axes_at(centre)[0];
  } else {
    // A CQUAD8 measures its angle from a line of its own coordinates, and the others from a side.
    Triple side = corner(1) - corner(0);
    if (layout.quadratic == Topology::quadrilateral8) side = side + corner(2) - corner(3);
    const Triple across = normalized(cross(normal, side));
    const double angle = card.real(layout.angle) / 180 * std::numbers::pi;
    direction = std::cos(angle) * cross(across, normal) + std::sin(angle) * across;
  }
  if (!(norm(cross(direction, normal)) > 1e-6))
    card.fail("has no area, or a material axis along its normal. Correct its nodes or its MCID.");
  // An axis has no sense, so opposite directions can share a section.
  direction = rounded(direction);
  return direction < Triple{} ? rounded(-1 * direction) : direction;
}

/// The mean of the thicknesses at an element's corners.
double mean_thickness(Reader& reader, const Card& card, const ShellLayout& layout, int corners,
                      const ShellProperty& wall) {
  const bool relative = card.integer(layout.relative, 0) == 1;
  double sum = 0, least = HUGE_VAL, most = 0;
  std::vector<Token> tokens;
  for (int field = layout.thicknesses; field < layout.thicknesses + corners; ++field) {
    const double thickness =
        relative ? card.real(field, 1) * wall.thickness : card.real(field, wall.thickness);
    if (!relative && !card.blank(field)) tokens.push_back(card.token(field));
    sum += thickness;
    least = std::min(least, thickness);
    most = std::max(most, thickness);
  }
  if (!(least >= 0 && most > 0 && std::isfinite(sum)))
    card.fail("has no positive thickness. Give one on its PSHELL.");
  if (most - least > 1e-6 * most)
    reader.note("A shell whose corners differ in thickness is given their mean throughout.");
  // They follow the PSHELL's thickness, so they must be written back with it.
  if (!tokens.empty() && !wall.laminate && wall.thickness > 0)
    (void)reader.deck.sources.parameter(wall.thickness_name, wall.thickness, std::move(tokens));
  const double mean = sum / corners;
  if (std::abs(mean - wall.thickness) <= 1e-6 * mean) return wall.thickness;
  if (wall.laminate) reader.refuse(card, "with its own thickness and a laminate");
  return mean;
}

int shell_section(Reader& reader, const Card& card, const ShellLayout& layout,
                  std::span<const int> nodes, ShellProperty& wall) {
  const int corners = corner_count(layout.linear);
  const Triple direction =
      wall.oriented ? material_direction(reader, card, layout, nodes, corners) : Triple{};
  const double offset = card.real(layout.offset);
  const double thickness =
      wall.section.plies.empty() ? 0 : mean_thickness(reader, card, layout, corners, wall);
  const auto [found, is_new] =
      wall.variants.try_emplace({direction[0], direction[1], direction[2], offset, thickness});
  if (is_new) {
    auto section = wall.section;
    if (wall.oriented) section.orientation = direction;
    section.offset = section.offset + offset;
    if (thickness != wall.thickness) {
      auto& own = section.plies[0].thickness;
      own = wall.thickness > 0 ? own * (thickness / wall.thickness) : thickness;
    }
    found->second = reader.add_section(std::move(section));
  }
  return found->second;
}

}  // namespace

void read_shells(Reader& reader, Materials& materials) {
  using enum Topology;
  std::map<Id, ShellProperty> properties;
  for (const auto& layout :
       {ShellLayout{"CQUAD4 CQUADR", quadrilateral4, quadrilateral4, 7, 8, 11, 10},
        ShellLayout{"CTRIA3 CTRIAR", triangle3, triangle3, 6, 7, 11, 10},
        ShellLayout{"CQUAD8", quadrilateral4, quadrilateral8, 15, 16, 11, 17},
        ShellLayout{"CTRIA6", triangle3, triangle6, 9, 10, 11, 14}})
    reader.bulk.each_unique(layout.names, [&](const Card& card) {
      const auto topology = reader.topology(card, layout.linear, layout.quadratic);
      std::array<int, 8> storage{};
      const auto nodes = std::span(storage).first(node_count(topology));
      for (int i = 0; i < node_count(topology); ++i) nodes[i] = reader.node(card, 3 + i);
      const Id id = card.integer(2, card.integer(1));
      auto found = properties.find(id);
      if (found == properties.end())
        found = properties.emplace(id, read_shell_property(reader, materials, card, id)).first;
      auto& wall = found->second;
      reader.add_element(card, topology, shell_section(reader, card, layout, nodes, wall), nodes,
                         *wall.set);
    });
}

}  // namespace fieldcast::decks::nastran
