// Beam sections. A section's 1-axis is the study's y, along its width, and its 2-axis is z.

#include "decks/abaqus/properties.hpp"

namespace fieldcast::decks::abaqus {
namespace {

/// Sets the shape and sizes, unless the study has no such shape. `centroid` is along the 1- and
/// 2-axes.
bool read_profile(Model& model, const Property& property, const std::string& shape, const Row& row,
                  Section& section, std::array<double, 2>& centroid) {
  // One parameter stands for all the columns that symmetry makes equal.
  const auto size = [&](std::initializer_list<int> columns) {
    const int first = *columns.begin();
    std::vector<std::string_view> fields(columns.size());
    std::ranges::transform(columns, fields.begin(), [&](int column) { return row[column]; });
    return model.parameter(fmt::format("{} {}", property.name, first + 1), model.number(row[first]),
                           fields);
  };
  const auto alike = [&](int a, int b) { return model.number(row[a]) == model.number(row[b], 0); };
  const auto set = [&](const char* type, Section::Sizes sizes) {
    section.shape = type;
    section.sizes = std::move(sizes);
  };
  if (shape == "RECT") {
    set("rectangle", {{"width", size({0})}, {"height", size({row[1].empty() ? 0 : 1})}});
  } else if (shape == "CIRC" && model.is_abaqus) {
    set("circle", {{"diameter", 2 * size({0})}});
  } else if (shape == "CIRC" && (row[1].empty() || alike(0, 1))) {
    set("circle", {{"diameter", size({0, 1})}});
  } else if (is_among(shape, "PIPE THICKPIPE")) {
    set("tube", {{"diameter", 2 * size({0})}, {"wall", size({1})}});
  } else if (shape == "BOX" && alike(2, 4) && alike(3, 5)) {
    set("box", {{"width", size({0})},
                {"height", size({1})},
                {"web", size({2, 4})},
                {"flange", size({3, 5})}});
  } else if (shape == "I" && alike(2, 3) && alike(4, 5)) {
    // The origin's height is tied to the section's, so that a centred section stays so.
    const std::array heights{row[1], row[0]};
    set("i", {{"height", model.parameter(property.name + " 2", model.number(row[1]), heights)},
              {"width", size({2, 3})},
              {"flange", size({4, 5})},
              {"web", size({6})}});
    centroid[1] = model.number(row[1]) / 2 - model.number(row[0], 0);
  } else if (shape == "GENERAL" && model.number(row[2], 0) == 0 && model.number(row[6], 0) == 0) {
    set("general", {{"area", size({0})},
                    {"iy", size({1})},
                    {"iz", size({3})},
                    {"torsion_constant", size({4})}});
    // Abaqus gives a general section a shear factor of 1, except in its cubic beam.
    if (!model.items[property.items[0]].type->names.starts_with("B33"))
      section.sizes["shear_area_y"] = section.sizes["shear_area_z"] = size({0});
  } else {
    return false;
  }
  if (!model.is_abaqus && section.shape != "general") {
    const bool is_round = section.sizes.contains("diameter");
    centroid[0] -= model.option(property.card, "OFFSET1", 0) *
                   section.sizes[is_round ? "diameter" : "width"].number();
    centroid[1] -= model.option(property.card, "OFFSET2", 0) *
                   section.sizes[is_round ? "diameter" : "height"].number();
    if (centroid != std::array<double, 2>{})
      model.note(
          "Nodal loads and supports act on the meshed line of an offset beam. CalculiX may move "
          "them to the centroid.");
  }
  return true;
}

/// Abaqus's general section carries a material of its own.
int section_material(Model& model, const Property& property, const Row& row) {
  const auto [found, is_new] = model.materials.try_emplace(
      fmt::format("*{}", fmt::ptr(&property.card)), model.deck.materials.size());
  if (!is_new) return found->second;
  const Value e = model.parameter(property.name + " E", row[0]);
  const Value g = model.parameter(property.name + " G", row[1]);
  Material material{property.name, {e}, {e / (2 * g) - 1}, {g}};
  if (!row[2].empty()) material.expansions = {model.parameter(property.name + " ALPHA", row[2])};
  if (const auto* density = property.card.find("DENSITY"))
    material.density = model.parameter(property.name + " DENSITY", density->value);
  model.deck.materials.push_back(std::move(material));
  model.material_damping.push_back(nullptr);
  return found->second;
}

}  // namespace

void read_beam_section(Model& model, const Property& property, SectionPool& pool) {
  const auto& card = property.card;
  card.ignore({"POISSON", "TEMPERATURE", "ZERO", "ORIENTATION"});
  // In Abaqus a blank line asks for the default direction.
  const auto rows = rows_of(card, 4, model.is_abaqus);
  const bool has_own_material = card.keyword == "BEAMGENERALSECTION" && !card.has("MATERIAL");
  const auto shape =
      has_own_material ? card.get("SECTION", "GENERAL") : name_of(model.required(card, "SECTION"));
  Section section{.kind = Section::Kind::beam, .where = card.where};
  std::array<double, 2> centroid{};
  if (!read_profile(model, property, shape, rows[0], section, centroid)) {
    card.ignore_all();
    return model.refuse(
        card, fmt::format(", SECTION={}{}", shape,
                          is_among(shape, "CIRC BOX I GENERAL") ? " with these sizes" : ""));
  }
  section.material = has_own_material ? section_material(model, property, rows[2])
                                      : material_named(model, model.required(card, "MATERIAL"));
  if (has_own_material && rows[3].size() > 0) model.refuse(card, " that varies with temperature");
  if (model.deck.materials[section.material].youngs_moduli.size() == 3)
    model.refuse(card, " with an orthotropic material");

  Triple stated = model.triple(rows[1], 0);
  if (norm(stated) == 0) stated = {0, 0, -1};
  stated = along(property.scope.placement.axes, stated);
  const bool is_centred_and_round =
      section.sizes.contains("diameter") && centroid == std::array<double, 2>{};
  for (const int index : property.items) {
    if (is_centred_and_round && !pool.releases.contains(index)) {
      pool.assign(model, index, &card, {}, [&] { return section; });
      continue;
    }
    const auto& item = model.items[index];
    const auto nodes = model.nodes_of(item);
    const Triple start = model.place(nodes[0]);
    const Triple tangent = normalized(model.place(nodes[1]) - start);
    const Triple first = item.nodes[0] < 0 ? stated : model.place(item.nodes[0]) - start;
    if (norm(cross(tangent, normalized(first))) < 1e-6)
      model.fail(card.where,
                 "the beam from node {} has no length, or lies along its section's 1-direction. "
                 "Give another direction on the second data line.",
                 model.deck.nodes[nodes[0]].number);
    const auto axes = axes_from(tangent, first);
    const Triple height = rounded(axes[2]);
    const Triple across = centroid[0] == 0 ? Triple{} : rounded(axes[1]);
    pool.assign(model, index, &card,
                {height[0], height[1], height[2], across[0], across[1], across[2]}, [&] {
                  Section own = section;
                  own.orientation = height;
                  own.end_offsets.fill(centroid[0] * across + centroid[1] * height);
                  return own;
                });
  }
}

}  // namespace fieldcast::decks::abaqus
