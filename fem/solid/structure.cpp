#include "fem/solid/structure.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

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
  // So that one description of a material serves every kind of model.
  for (const auto* key : {"conductivity", "specific_heat"}) static_cast<void>(section.find(key));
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

SolverOptions read_solver_options(const Section& section) {
  SolverOptions options;
  if (const auto method = section.find("method"))
    options.method =
        static_cast<SolverOptions::Method>(choice_index(*method, SolverOptions::method_names));
  if (const auto tolerance = section.find("tolerance"))
    options.tolerance = number_between(*tolerance, 1e-12, 1e-3);
  if (const auto share = section.find("share")) options.share = share->flag();
  if (const auto petsc = section.find("petsc_options")) options.petsc_options = petsc->text();
  return options;
}

}  // namespace

Structure::Structure(const Study& study, Time time)
    : section(study.root.at("model").section()),
      units(study.units),
      inputs(study.inputs),
      nominal(nominal_values(study.inputs)),
      geometry(section, study.inputs),
      damping(section, study.inputs) {
  const std::string t = time == Time::present ? "t" : "";
  static_cast<void>(section.at("materials"));
  for (const auto& entry : section.sections("materials")) {
    regions.emplace_back(entry);
    materials.push_back(read_elastic_material(entry, inputs));
  }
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
  if (const auto setting = section.find("solver")) solver = read_solver_options(setting->section());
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

void Structure::check_values(std::span<const double> values) const {
  const auto check = [&](const Expression& property) {
    if (!property.uses_any("xyz")) static_cast<void>(property(values));
  };
  for (const auto& material : materials) {
    check(material.youngs_modulus);
    check(material.poisson_ratio);
    if (material.density) check(*material.density);
  }
  for (const auto& layer : surface_terms) std::ranges::for_each(layer.densities(), check);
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
  for (const auto& support : supports) add(support.where, Effect::support);
  for (const auto& attachment : attachments) attachment.add_effects(input, found);
  for (const auto& layer : surface_terms) {
    add(layer.on(), Effect::support);
    for (const auto& density : layer.densities())
      add(density,
          layer.kind() == SurfaceTerm::Kind::foundation ? Effect::stiffness : Effect::mass);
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
  const auto material_of = assign_materials(mesh, regions, section.place());
  const auto density = [&](int cell, const Point& point) {
    const auto& given = materials[material_of[cell]].density;
    return given ? std::optional((*given)(nominal, locals_at(point))) : std::nullopt;
  };
  return summarise_body(mesh, density, units);
}

void Structure::require_density(std::string_view user) const {
  for (const auto& entry : section.sections("materials")) {
    if (entry.find("density")) continue;
    entry.reject_unknown_keys();
    throw InputError(entry.place(), "'density' is missing, and {} needs it. Add it.", user);
  }
}

}  // namespace fieldcast::fem
