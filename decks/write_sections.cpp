#include "decks/model_writer.hpp"

namespace fieldcast::decks {
namespace {

class SectionWriter {
 public:
  SectionWriter(ModelWriter& writer, bool heated, Json& model)
      : writer_(writer), deck_(writer.deck), heated_(heated), model_(model) {}

  /// `element` is one of those that have the section.
  void add(int index, const Element& element) {
    const auto& section = deck_.sections[index];
    const auto group = section_group(index);
    if (section.kind == Section::Kind::solid) return add_solid(section, group);
    Json entry{{"on", group}};
    if (section.kind == Section::Kind::shell) {
      add_wall(section, entry);
    } else {
      entry["material"] = material(section.material);
      if (section.kind == Section::Kind::beam)
        add_beam(section, element, entry);
      else
        entry["area"] = size(section, "area", element);
    }
    if (!section.extra_mass.is_zero())
      entry[section.kind == Section::Kind::shell ? "mass_per_area" : "mass_per_length"] =
          writer_.value(deck_.mass_factor * section.extra_mass);
    model_[std::array{"", "shells", "beams", "rods"}[static_cast<int>(section.kind)]].push_back(
        std::move(entry));
  }

 private:
  [[nodiscard]] Json one_or_three(std::span<const Value> values) const {
    if (values.size() == 1) return writer_.value(values[0]);
    return {writer_.value(values[0]), writer_.value(values[1]), writer_.value(values[2])};
  }

  Json& add_material(const Material& material) {
    Json entry{{"youngs_modulus", one_or_three(material.youngs_moduli)},
               {"poisson_ratio", one_or_three(material.poisson_ratios)},
               {"density", writer_.value(deck_.mass_factor * material.density)},
               {"thermal_expansion",
                material.expansions.empty() ? Json(0) : one_or_three(material.expansions)}};
    if (material.youngs_moduli.size() > 1)
      entry["shear_modulus"] = one_or_three(material.shear_moduli);
    if (heated_) follow_tables(material, entry);
    return model_["materials"].emplace_back(std::move(entry));
  }

  /// The density stays that of the initial temperature, since the mass does not change.
  void follow_tables(const Material& material, Json& entry) {
    const double start = deck_.initial_temperature(0);
    for (const auto* key : {"youngs_modulus", "poisson_ratio", "thermal_expansion"}) {
      if (!material.tables.contains(key)) continue;
      entry[key] = writer_.property(material, key, 0);
      model_["stress_free_temperature"] = start;
    }
    if (!material.tables.contains("thermal_expansion") || start == material.expansion_origin)
      return;
    // A study's secant starts at the stress-free temperature.
    entry["thermal_expansion"] = fmt::format(
        "{0} + ({0} - {1}) * ({2}) / (abs(T - ({3})) < 1e-6 ? 1 : T - ({3}))",
        entry["thermal_expansion"].get<std::string>(), writer_.formula(material.expansions[0]),
        start - material.expansion_origin, start);
  }

  /// The name of a material of members.
  std::string material(int index) {
    auto& name = names_[index];
    if (name.empty())
      add_material(deck_.materials[index])["name"] = name = fmt::format("##material {}", index);
    return name;
  }

  /// Stresses are averaged within a material, so sections share one where they can.
  void add_solid(const Section& section, const std::string& group) {
    const auto& material = deck_.materials[section.material];
    const bool has_axes = material.youngs_moduli.size() > 1;
    const auto [found, is_new] = solids_.try_emplace(
        {section.material, has_axes ? &section : nullptr}, model_["materials"].size());
    auto& entry = is_new ? add_material(material) : model_["materials"][found->second];
    entry["region"].push_back(group);
    if (!has_axes) return;
    const auto& [axes, cylinder] = section.material_axes;
    ModelWriter::set_axes(entry, axes);
    if (!cylinder) return;
    // The components of (point - origin) along two directions across the axis.
    const auto across = [&, &axes = axes, &origin = *cylinder](int i) {
      return fmt::format("(x * ({}) + y * ({}) + z * ({}) - ({}))", axes[i][0], axes[i][1],
                         axes[i][2], dot(axes[i], origin));
    };
    entry["axes"] = {Json::array(), Json::array()};
    for (int i = 0; i < 3; ++i) {
      entry["axes"][0].push_back(
          fmt::format("{} * ({}) + {} * ({})", across(0), axes[0][i], across(1), axes[1][i]));
      entry["axes"][1].push_back(
          fmt::format("{} * ({}) - {} * ({})", across(0), axes[1][i], across(1), axes[0][i]));
    }
  }

  void add_wall(const Section& section, Json& entry) {
    for (const auto& ply : section.plies)
      entry["plies"].push_back({{"material", material(ply.material)},
                                {"thickness", writer_.value(ply.thickness)},
                                {"angle", writer_.value(ply.angle)}});
    if (section.orientation) entry["orientation"] = ModelWriter::vector(*section.orientation);
    if (!section.offset.is_zero()) entry["offset"] = writer_.value(section.offset);
    if (section.bending_factor != 1) entry["bending_factor"] = section.bending_factor;
    if (section.shear_factor != 1) entry["shear_factor"] = section.shear_factor;
  }

  [[nodiscard]] Json size(const Section& section, const std::string& name,
                          const Element& line) const {
    const auto& first = section.sizes.at(name);
    return writer_.along(line, first,
                         section.end_sizes && section.end_sizes->contains(name)
                             ? section.end_sizes->at(name)
                             : first);
  }

  void add_beam(const Section& section, const Element& line, Json& entry) {
    entry["section"]["type"] = section.shape;
    for (const auto& named : section.sizes)
      entry["section"][named.first] = size(section, named.first, line);
    // A round section needs some direction that no beam runs along.
    if (section.orientation || section.shape == "general")
      entry["orientation"] =
          ModelWriter::vector(section.orientation.value_or(Triple{0.3137, 0.5279, 0.7893}));
    const auto& [first, second] = section.end_offsets;
    for (int i = 0; i < 3 && norm(first) + norm(second) > 0; ++i)
      entry["offset"].push_back(writer_.along(line, first[i], second[i]));
    for (const int end : {0, 1})
      if (section.releases[end].any())
        entry["hinges"].push_back({{"on", writer_.node(deck_.nodes_of(line)[end])},
                                   {"release", ModelWriter::names_of(section.releases[end])}});
    if (!section.twist_inertia) entry["twist_inertia"] = false;
  }

  ModelWriter& writer_;
  const Deck& deck_;
  bool heated_;
  Json& model_;
  std::map<int, std::string> names_;
  std::map<std::pair<int, const Section*>, std::size_t> solids_;
};

}  // namespace

void write_sections(ModelWriter& writer, bool heated, Json& model) {
  const Deck& deck = writer.deck;
  SectionWriter sections(writer, heated, model);
  std::vector<bool> written(deck.sections.size());
  std::vector<int> rod_nodes;
  for (const auto& element : deck.elements) {
    if (!written[element.section]) sections.add(element.section, element);
    written[element.section] = true;
    if (deck.sections[element.section].kind == Section::Kind::rod)
      std::ranges::copy(deck.nodes_of(element), std::back_inserter(rod_nodes));
  }
  // Only the nodes of a rod that are in a group of points are its joints.
  if (!rod_nodes.empty()) static_cast<void>(writer.place("nodes", rod_nodes));
}

}  // namespace fieldcast::decks
