// Shell sections, plain and layered.

#include <numbers>

#include "decks/abaqus/properties.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// The middle and the normal of a shell element.
struct Facet {
  [[nodiscard]] Triple project(const Triple& a) const { return a - dot(a, normal) * normal; }

  Triple centre{}, normal{};
};

Facet facet_of(const Model& model, const Item& item) {
  const auto nodes = model.nodes_of(item);
  const int count = corner_count(item.type->topology);
  const auto at = [&](int i) { return model.place(nodes[i % count]); };
  Facet facet{{}, normalized(cross(at(2) - at(0), at(3) - at(1)))};
  for (int i = 0; i < count; ++i) facet.centre = facet.centre + 1.0 / count * at(i);
  return facet;
}

/// The direction whose projection is the first material axis.
Triple first_material_axis(const Model& model, const Orientation* orientation, const Facet& facet) {
  const Axes axes = orientation ? orientation->at(facet.centre) : global_axes;
  // Abaqus takes the axis of the extra turn as the normal, and projects the one after it.
  const int first = orientation && model.is_abaqus ? (orientation->turn_axis + 1) % 3 : 0;
  const double least = std::sin(0.1 * std::numbers::pi / 180);
  return norm(facet.project(axes[first])) > least ? axes[first] : axes[(first + 2) % 3];
}

double degrees_between(const Facet& facet, const Triple& from, const Triple& to) {
  const Triple a = facet.project(from), b = facet.project(to);
  const double angle = std::atan2(dot(cross(a, b), facet.normal), dot(a, b));
  // A fibre is the same after half a turn.
  const double degrees = std::remainder(std::round(angle * 180e6 / std::numbers::pi), 180e6) / 1e6;
  return degrees == -90 ? 90 : degrees;
}

/// Adds the plies to a section, and returns the orientation from which each one's angle counts.
std::vector<const Orientation*> read_plies(Model& model, const Property& property,
                                           Section& section) {
  const auto& card = property.card;
  const auto* common = orientation_of(model, property.scope, card);
  const auto rows = rows_of(card, 1);
  if (!card.has("COMPOSITE")) {
    if (model.is_abaqus && model.number(rows[0][1], 5) == 1)
      model.refuse(card, " with one integration point");
    section.plies = {{material_named(model, model.required(card, "MATERIAL")),
                      model.parameter(property.name + " THICKNESS", rows[0][0])}};
    return {common};
  }
  std::vector<const Orientation*> orientations;
  for (const auto& row : rows) {
    const auto name = fmt::format("{} PLY {} ", property.name, section.plies.size() + 1);
    Section::Ply ply{material_named(model, row[2]), model.parameter(name + "THICKNESS", row[0])};
    const bool has_angle = parse_number(row[3]).has_value();
    if (has_angle) ply.angle = model.parameter(name + "ANGLE", row[3]);
    section.plies.push_back(ply);
    orientations.push_back(
        has_angle || row[3].empty()
            ? common
            : &model.entry_named(model.orientations, property.scope, row[3], "orientation").second);
  }
  if (card.has("SYMMETRIC"))
    for (auto i = rows.size(); i-- > 0;) {
      section.plies.push_back(section.plies[i]);
      orientations.push_back(orientations[i]);
    }
  return orientations;
}

}  // namespace

void read_shell_section(Model& model, const Property& property, SectionPool& pool) {
  const auto& card = property.card;
  card.ignore({"SECTIONINTEGRATION", "POISSON", "CONTROLS", "LAYUP", "TEMPERATURE"});
  if (card.has("NODALTHICKNESS") || card.has("SHELLTHICKNESS")) {
    card.ignore_all();
    return model.refuse(card, " with a thickness that varies, such as NODAL THICKNESS");
  }
  if (card.keyword == "SHELLGENERALSECTION" && !card.has("MATERIAL") && !card.has("COMPOSITE"))
    return model.refuse(card, " without a material");

  Section section{.kind = Section::Kind::shell, .where = card.where};
  const auto orientations = read_plies(model, property, section);
  section.extra_mass = model.option(card, "DENSITY", 0);
  const auto side = card.get("OFFSET");
  const double offset = side == "SPOS"   ? 0.5
                        : side == "SNEG" ? -0.5
                                         : model.option(card, "OFFSET", 0);
  if (offset != 0 && !model.is_abaqus)
    model.note(
        "Nodal loads and supports act on the meshed surface of an offset shell. CalculiX may move "
        "them to the middle of the wall.");
  bool is_orthotropic = false;
  model.spend(section.plies.size() * section.plies.size() / 8, card.where);
  for (const auto& ply : section.plies) {
    section.offset = section.offset + -offset * ply.thickness;
    is_orthotropic = is_orthotropic || model.deck.materials[ply.material].youngs_moduli.size() == 3;
  }

  for (const int item : property.items) {
    if (!is_orthotropic) {
      pool.assign(model, item, &card, {}, [&] { return section; });
      continue;
    }
    const auto facet = facet_of(model, model.items[item]);
    const auto* first = orientations[0];
    // Angles from a cylinder's axis are the same all round it, so that one section serves.
    const bool wraps =
        first && first->system == 'C' && norm(facet.project(first->frame.axes[2])) > 0.1;
    const Triple base = wraps ? first->frame.axes[2] : first_material_axis(model, first, facet);
    const Triple direction = rounded(base);
    std::vector<double> traits(direction.begin(), direction.end());
    traits.reserve(5 + orientations.size());
    model.spend(orientations.size(), card.where);
    for (const auto* orientation : orientations)
      traits.push_back(
          degrees_between(facet, base, first_material_axis(model, orientation, facet)));
    pool.assign(model, item, &card, traits, [&] {
      Section own = section;
      own.orientation = direction;
      for (std::size_t i = 0; i < own.plies.size(); ++i)
        own.plies[i].angle = own.plies[i].angle + traits[3 + i];
      return own;
    });
  }
}

}  // namespace fieldcast::decks::abaqus
