#include "fem/solid/structure.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/settings.hpp"
#include "fem/body_summary.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/plausibility.hpp"
#include "fem/solid/elements/elements.hpp"

namespace fieldcast::fem {
namespace {

const Geometry& shared_geometry(const Analysis& analysis) {
  auto& geometry = analysis.commons->geometry;
  const auto& study = analysis.study;
  const auto model = study.root.at("model").section();
  return geometry ? *geometry
                  : geometry.emplace(model, study.inputs, group_roles(model, study.inputs));
}

}  // namespace

Structure::Structure(const Analysis& analysis, Time time, bool takes_preload)
    : section(analysis.study.root.at("model").section()),
      analysis(analysis.keys),
      units(analysis.study.units),
      inputs(analysis.study.inputs),
      nominal(nominal_values(inputs)),
      geometry(shared_geometry(analysis)),
      damping(section, inputs) {
  if (analysis.keys.find("damping")) damping = {analysis.keys, inputs};
  LoadCaseReader reader(analysis);
  LoadCase::operator=(reader.applied(time));
  tightens_bolts = !takes_preload;
  if (takes_preload) preload = reader.preload();
  heat = reader.heat;

  materials = read_materials(section, inputs, reader.temperature_in(*this, preload));
  for (const auto& entry : section.sections("materials")) regions.emplace_back(entry);
  members = read_members(section, inputs, materials);
  for (const auto& entry : section.sections("supports"))
    supports.push_back(
        {Selection(entry, inputs), read_motions(entry.at("fix")), LocalAxes(entry, inputs, "xyz")});
  for (const auto* each : {&displacements, &preload.displacements})
    for (const auto& moved : *each) supports.push_back(moved.support);
  for (const auto& entry : section.sections("masses")) {
    const auto coupling = entry.find("coupling");
    if (coupling && coupling->choice({"distributed", "rigid", "spread"}) == "spread")
      surface_terms.emplace_back(SurfaceTerm::Kind::spread_mass, entry, inputs);
    else
      attachments.push_back(Attachment::read_mass(entry, inputs));
  }
  for (const auto& entry : section.sections("springs"))
    attachments.push_back(Attachment::read_springs(entry, inputs));
  for (const auto& entry : section.sections("dampers"))
    attachments.push_back(Attachment::read_dampers(entry, inputs));
  for (const auto& entry : section.sections("links"))
    attachments.push_back(Attachment::read_link(entry, inputs));
  for (const auto& entry : section.sections("bolts"))
    attachments.push_back(Attachment::read_bolt(entry, inputs, materials));
  for (const auto& entry : section.sections("ties")) ties.emplace_back(entry, inputs);
  for (const auto& entry : section.sections("constraints")) constraints.emplace_back(entry, inputs);
  for (const auto& entry : section.sections("foundations"))
    surface_terms.emplace_back(SurfaceTerm::Kind::foundation, entry, inputs);
  for (const auto& entry : section.sections("added_masses"))
    surface_terms.emplace_back(SurfaceTerm::Kind::added_mass, entry, inputs);
  for (const auto& entry : reader.rigid_surfaces)
    attachments.push_back(Attachment::read_rigid_surface(entry, inputs));
  solver = read_structural_solver_options(section);
  from_deck = section.find("deck").has_value();
  if (const auto mass = section.find("mass_matrix")) {
    lumped_mass = mass->choice({"consistent", "lumped"}) == "lumped";
    if (lumped_mass && time == Time::present)
      throw InputError(mass->place(), "must be consistent in a model with time. Leave it out.");
  }

  if (gravity || preload.gravity) require_density("gravity");
  if (spin || preload.spin) require_density("spin");
  for (const auto& material : materials)
    if ((temperature || preload.temperature) && !material.thermal_expansion)
      throw InputError(material.place,
                       "'thermal_expansion' is missing, and model.temperature needs it. Add it.");
}

Structure Structure::under(const LoadCase& other) const {
  Structure copy = *this;
  static_cast<LoadCase&>(copy) = other;
  return copy;
}

std::vector<int> Structure::materials_of_cells(const Mesh& mesh) const {
  // Of several materials with no region, those of members are not meant for the solid.
  const bool several = std::ranges::count_if(regions, &Region::whole_body) > 1;
  std::vector<int> candidates;
  std::vector<Region> theirs;
  for (int index = 0; index < std::ssize(regions); ++index) {
    const bool of_members =
        mesh.solid_count == 0 ||
        std::ranges::any_of(
            members,
            [&](const auto& each) { return std::ranges::count(each.set->materials, index) > 0; }) ||
        std::ranges::any_of(attachments, [&](const auto& each) {
          return each.bolt() && each.bolt()->material() == index;
        });
    if (several && of_members && regions[index].whole_body()) continue;
    candidates.push_back(index);
    theirs.push_back(regions[index]);
  }
  auto indices = assign_materials(mesh, theirs, section.place());
  for (int& index : indices) index = candidates[index];
  for (const int set : sets_of_members(members, mesh))
    indices.push_back(members[set].set->materials[0]);
  return indices;
}

void Structure::check_values(std::span<const double> values) const {
  const auto check = [&](const Expression& property) {
    if (!property.uses_any("xyz")) static_cast<void>(property(values));
  };
  for (const auto& material : materials) {
    std::ranges::for_each(material.elastic_constants(), check);
    if (material.density) check(*material.density);
  }
  for (const auto& surface_term : surface_terms)
    std::ranges::for_each(surface_term.densities(), check);
  for (const auto& attachment : attachments) attachment.check(values);
  for (const auto& entry : members)
    if (!entry.set->varies_in_space()) static_cast<void>(entry.set->section(values, {}));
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
    found.add_if(material.elasticity_uses(input), Effect::stiffness);
    add_given(material.density, Effect::mass);
    found.add_if(material.expansion_uses(input), Effect::thermal_strain);
  }
  for (const auto& entry : members) {
    add(*entry.set, Effect::stiffness);
    add(*entry.set, Effect::mass);
  }
  for (const auto& support : supports) {
    add(support.where, Effect::support);
    add(support.axes, Effect::support);
  }
  for (const auto& tie : ties) add(tie, Effect::support);
  for (const auto& constraint : constraints) add(constraint, Effect::support);
  for (const auto& attachment : attachments) attachment.add_effects(input, found);
  for (const auto& surface_term : surface_terms) {
    add(surface_term.on(), Effect::support);
    for (const auto& density : surface_term.densities())
      add(density,
          surface_term.kind() == SurfaceTerm::Kind::foundation ? Effect::stiffness : Effect::mass);
  }
  add_effects(input, found);
  preload.add_effects(input, found);
  return found;
}

Json Structure::summary() const {
  const Mesh& mesh = *geometry.reference().mesh;
  const auto material_of = materials_of_cells(mesh);
  const auto density = [&](int cell, const Point& point) {
    const auto& given = materials[material_of[cell]].density;
    return given ? std::optional((*given)(nominal, locals_at(point))) : std::nullopt;
  };
  if (members.empty()) return summarise_body(mesh, density, units);
  const Solid solid(*this, {nominal}, MPI_COMM_SELF);
  Elements elements(solid);
  Bulk bulk;
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) {
    const auto& member = elements.member_at(c);
    bulk.volume += member.volume();
    bulk.mass += solid.material(c).density ? member.point_masses().sum() : NAN;
  }
  return summarise_body(mesh, density, units, bulk);
}

bool Structure::has_dampers() const {
  return std::ranges::any_of(attachments, &Attachment::has_dampers);
}

void Structure::require_modal_damping(std::string_view user) const {
  if (has_dampers())
    throw InputError(section.place(),
                     "has dampers, which {} cannot take. Give model.damping in their place, or "
                     "make a surrogate of the dynamic model.",
                     user);
}

bool Structure::has_preload() const {
  return tightens_bolts && std::ranges::any_of(attachments, [](const auto& each) {
           return each.bolt() && each.bolt()->is_preloaded();
         });
}

bool Structure::can_yield() const {
  return std::ranges::any_of(materials,
                             [](const auto& each) { return each.yield_strength.has_value(); });
}

bool Structure::has_thermal_properties() const {
  return std::ranges::any_of(materials, [](const Material& material) {
    auto formulas = material.elastic_constants();
    formulas.push_back(material.density.value_or(Expression()));
    return std::ranges::any_of(formulas, [](const auto& each) { return each.uses_any("T"); });
  });
}

void Structure::require_plain_loads(std::string_view user) const {
  if (spin || !displacements.empty())
    throw InputError(spin ? spin->axis.place() : displacements[0].support.where.place(),
                     "{} cannot take {}. Leave that out, or use a static, modal or buckling model, "
                     "or a surrogate of one.",
                     user, spin ? "spin" : "prescribed displacements");
}

void Structure::require_reducible(std::string_view user) const {
  require_plain_loads(user);
  if (const auto setting = section.untracked().find("stress_free_temperature"))
    throw InputError(setting->place(),
                     "{} cannot take a heat study, or properties that depend on the temperature. "
                     "Give the rise as model.temperature, or make a surrogate.",
                     user);
  for (const auto& material : materials)
    if (material.yield_strength)
      throw InputError(
          material.yield_strength->place(),
          "{} cannot check the stress against this. Leave it out, or make a surrogate.", user);
}

void Structure::require_density(std::string_view user) const {
  for (const auto& entry : section.sections("materials")) {
    if (entry.find("density")) continue;
    entry.reject_unknown_keys();
    throw InputError(entry.place(), "'density' is missing, and {} needs it. Add it.", user);
  }
}

}  // namespace fieldcast::fem
