#include "fem/solid/structure.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/settings.hpp"
#include "fem/body_summary.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/plausibility.hpp"

namespace fieldcast::fem {
namespace {

Material read_elastic_material(const Section& section, std::span<const Input> inputs) {
  Material material{
      section.place(),
      Expression(measured(section.at("youngs_modulus"), measures::stress), inputs, "xyz", positive),
      Expression(measured(section.at("poisson_ratio"), measures::ratio), inputs, "xyz",
                 {.low = -1, .high = 0.5})};
  if (const auto density = section.find("density"))
    material.density.emplace(measured(*density, measures::density), inputs, "xyz", positive);
  if (const auto expansion = section.find("thermal_expansion"))
    material.thermal_expansion.emplace(measured(*expansion, measures::expansion), inputs, "xyz");
  // Thermal keys are accepted, so that one material table serves every kind of model.
  for (const auto* key : {"name", "conductivity", "specific_heat"})
    static_cast<void>(section.find(key));
  refuse_unreal_material(section, inputs);
  return material;
}

Load read_load(const Section& section, std::span<const Input> inputs, const std::string& time) {
  Load load{Selection(section, inputs)};
  if (const auto pressure = section.find("pressure"))
    load.pressure.emplace(measured(*pressure, measures::stress), inputs, "xyz" + time);
  if (const auto force = section.find("force"))
    load.force.emplace(measured(*force, measures::force), inputs, time);
  if (const auto moment = section.find("moment"))
    load.moment.emplace(measured(*moment, measures::moment), inputs, time);
  static_cast<void>(section.find("coupling"));
  section.reject_unknown_keys();
  if (!load.pressure && !load.force && !load.moment)
    throw InputError(section.place(),
                     "has no size. Add pressure = P, force = [x, y, z] or moment = [x, y, z].");
  return load;
}

}  // namespace

Structure::Structure(const Study& study, Time time)
    : section(study.root.at("model").section()),
      units(study.units),
      inputs(study.inputs),
      nominal(nominal_values(study.inputs)),
      geometry(section, study.inputs, member_groups(section)),
      damping(section, study.inputs) {
  const std::string t = time == Time::present ? "t" : "";
  static_cast<void>(section.at("materials"));
  for (const auto& entry : section.sections("materials")) {
    regions.emplace_back(entry);
    materials.push_back(read_elastic_material(entry, inputs));
  }
  members = read_members(section, inputs);
  for (const auto& entry : section.sections("supports"))
    supports.push_back({Selection(entry, inputs), read_fixed(entry.at("fix"), 3)});
  for (const auto& entry : section.sections("masses")) {
    const auto coupling = entry.find("coupling");
    if (coupling && coupling->choice({"distributed", "rigid", "spread"}) == "spread")
      surface_terms.emplace_back(SurfaceTerm::Kind::spread_mass, entry, inputs);
    else
      attachments.push_back(Attachment::read_mass(entry, inputs));
  }
  for (const auto& entry : section.sections("springs"))
    attachments.push_back(Attachment::read_springs(entry, inputs));
  for (const auto& entry : section.sections("foundations"))
    surface_terms.emplace_back(SurfaceTerm::Kind::foundation, entry, inputs);
  for (const auto& entry : section.sections("added_masses"))
    surface_terms.emplace_back(SurfaceTerm::Kind::added_mass, entry, inputs);
  for (const auto& entry : section.sections("loads")) {
    loads.push_back(read_load(entry, inputs, t));
    if (is_rigid(entry, false))
      attachments.push_back(Attachment::read_rigid_surface(entry, inputs));
  }
  solver = read_structural_solver_options(section);
  if (const auto setting = section.find("gravity"))
    gravity.emplace(measured(*setting, measures::acceleration), inputs, t);
  if (const auto setting = section.find("temperature"))
    temperature.emplace(measured(*setting, measures::temperature_difference), inputs, "xyz");

  refuse_unreal_gravity(section);
  if (gravity) require_density("gravity");
  for (const auto& material : materials)
    if (temperature && !material.thermal_expansion)
      throw InputError(material.place,
                       "'thermal_expansion' is missing, and model.temperature needs it. Add it.");
}

std::vector<int> Structure::sets_of_members(const Mesh& mesh) const {
  std::vector<int> sets(mesh.cells.size() - mesh.solid_count, -1);
  for (int index = 0; index < std::ssize(members); ++index)
    for (const int c : members[index].region.cells(mesh))
      if (const int other = std::exchange(sets[c - mesh.solid_count], index); other >= 0)
        throw InputError(
            members[index].region.place(),
            "covers cells that the entry on line {} has too. Give each entry curves of its own.",
            members[other].region.place().line);
  return sets;
}

std::vector<int> Structure::materials_of_cells(const Mesh& mesh) const {
  // Of several materials with no region, those of members are not meant for the solid.
  const bool several = std::ranges::count_if(regions, &Region::whole_body) > 1;
  std::vector<int> candidates;
  std::vector<Region> theirs;
  for (int index = 0; index < std::ssize(regions); ++index) {
    const bool of_members =
        mesh.solid_count == 0 || std::ranges::count(members, index, &Members::material) > 0;
    if (several && of_members && regions[index].whole_body()) continue;
    candidates.push_back(index);
    theirs.push_back(regions[index]);
  }
  auto indices = assign_materials(mesh, theirs, section.place());
  for (int& index : indices) index = candidates[index];
  for (const int set : sets_of_members(mesh)) indices.push_back(members[set].material);
  return indices;
}

void Structure::check_values(std::span<const double> values) const {
  const auto check = [&](const Expression& property) {
    if (!property.uses_any("xyz")) static_cast<void>(property(values));
  };
  for (const auto& material : materials) {
    check(material.youngs_modulus);
    check(material.poisson_ratio);
    if (material.density) check(*material.density);
  }
  for (const auto& surface_term : surface_terms)
    std::ranges::for_each(surface_term.densities(), check);
  for (const auto& attachment : attachments) attachment.check(values);
}

Effects Structure::effects(std::size_t input) const {
  Effects found;
  const auto add = [&](const auto& value, Effect effect) {
    found.add_if(value.uses_input(input), effect);
  };
  const auto add_given = [&](const auto& value, Effect effect) {
    if (value) add(*value, effect);
  };
  add(geometry, Effect::shape);
  add(damping, Effect::damping);
  for (const auto& material : materials) {
    add(material.youngs_modulus, Effect::stiffness);
    add(material.poisson_ratio, Effect::stiffness);
    add_given(material.density, Effect::mass);
    add_given(material.thermal_expansion, Effect::thermal_strain);
  }
  for (const auto& entry : members) {
    add(*entry.set, Effect::stiffness);
    add(*entry.set, Effect::mass);
  }
  for (const auto& support : supports) add(support.where, Effect::support);
  for (const auto& attachment : attachments) attachment.add_effects(input, found);
  for (const auto& surface_term : surface_terms) {
    add(surface_term.on(), Effect::support);
    for (const auto& density : surface_term.densities())
      add(density,
          surface_term.kind() == SurfaceTerm::Kind::foundation ? Effect::stiffness : Effect::mass);
  }
  for (const auto& load : loads) {
    add(load.where, Effect::load_place);
    add_given(load.pressure, Effect::load);
    add_given(load.force, Effect::load);
    add_given(load.moment, Effect::load);
  }
  add_given(gravity, Effect::load);
  add_given(temperature, Effect::thermal_strain);
  return found;
}

Json Structure::summary() const {
  const Mesh& mesh = *geometry.reference().mesh;
  const auto material_of = materials_of_cells(mesh);
  const auto density = [&](int cell, const Point& point) {
    const auto& given = materials[material_of[cell]].density;
    return given ? std::optional((*given)(nominal, locals_at(point))) : std::nullopt;
  };
  const auto sets = sets_of_members(mesh);
  return summarise_body(mesh, density, units, [&](int cell) {
    return members[sets[cell - mesh.solid_count]].set->section_size(nominal);
  });
}

void Structure::require_solids_alone(std::string_view user) const {
  if (!members.empty())
    throw InputError(members[0].region.place(),
                     "names rods, which {} cannot take. Model them as solids, or build a surrogate "
                     "of a static, modal or dynamic model.",
                     user);
}

void Structure::require_density(std::string_view user) const {
  for (const auto& entry : section.sections("materials")) {
    if (entry.find("density")) continue;
    entry.reject_unknown_keys();
    throw InputError(entry.place(), "'density' is missing, and {} needs it. Add it.", user);
  }
}

}  // namespace fieldcast::fem
