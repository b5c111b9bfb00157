#include "fem/heat/description.hpp"
#include "fem/checkpoint.hpp"
#include "fem/plausibility.hpp"

namespace fieldcast::fem::heat {
namespace {

Material read_material(const Section& section, std::span<const Input> inputs, bool transient,
                       bool of_deck) {
  Material result{Region(section), Law(measured(section.at("conductivity"), measures::conductivity),
                                       inputs, "xyzT", positive)};
  result.place = section.place();
  const auto property = [&](const char* key, const Measure& measure) {
    if (!transient && !section.find(key)) return Law(1);
    return Law(measured(section.at(key), measure), inputs, "xyzT", positive);
  };
  result.density = property("density", measures::density);
  result.specific_heat = property("specific_heat", measures::specific_heat);
  result.has_density = section.find("density").has_value();
  if (const auto setting = section.find("valid_temperatures")) {
    const auto ends = measured(*setting, measures::temperature).list(2);
    result.valid = {ends[0].number(), ends[1].number()};
    result.place = setting->place();
    if (result.valid->span() <= 0)
      throw InputError(result.place, "is empty. Write [lowest, highest], in degrees Celsius.");
  }
  // One table of a material serves every kind of model.
  for (const auto* key :
       {"name", "youngs_modulus", "poisson_ratio", "shear_modulus", "axes", "thermal_expansion"})
    static_cast<void>(section.find(key));
  if (!of_deck) refuse_unreal_material(section, inputs);
  return result;
}

}  // namespace

Effects Description::effects(std::size_t input) const {
  Effects found;
  const auto add = [&](Effect effect, const auto&... values) {
    found.add_if((values.uses_input(input) || ...), effect);
  };
  for (const auto& material : materials) {
    add(Effect::conduction, material.conductivity);
    add(Effect::heat_capacity, material.density, material.specific_heat);
  }
  for (const auto& term : terms) term->add_effects(input, found);
  if (duration) add(Effect::timing, *duration);
  if (initial_temperature) add(Effect::initial_state, *initial_temperature);
  return found;
}

bool Description::any_load_uses(std::string_view locals) const {
  return any_load_law([&](const Law* law) { return law->uses_any(locals); });
}

NodePairs Description::remote_couplings(const Mesh& mesh) const {
  NodePairs pairs;
  for (const auto& term : terms)
    std::ranges::copy(term->remote_couplings(mesh), std::back_inserter(pairs));
  return pairs;
}

std::vector<int> Description::materials_of_cells(const Mesh& mesh) const {
  std::vector<Region> regions;
  for (const auto& material : materials) regions.push_back(material.region);
  return assign_materials(mesh, regions, place);
}

Description::Description(const Study& study) {
  const auto model = study.root.at("model").section();
  place = model.place();
  units = study.units;
  if (const auto setting = model.find("duration"))
    duration.emplace(measured(*setting, measures::time), study.inputs, "", positive);
  if (transient() || model.find("initial_temperature"))
    initial_temperature.emplace(measured(model.at("initial_temperature"), measures::temperature),
                                study.inputs, "xyz", physical_temperature);
  if (const auto setting = model.find("time_tolerance"))
    time_tolerance = measured(*setting, measures::temperature_difference).positive_number();
  if (const auto setting = model.find("stepping"))
    always_implicit = setting->choice({"auto", "implicit"}) == "implicit";
  if (const auto setting = model.find("frames"))
    frames = static_cast<int>(setting->integer(1, 9999));
  if (const auto setting = model.find("keep_frames")) keep_frames = setting->flag() && transient();
  checkpoint_interval = read_checkpoint_interval(model);

  solver = read_solver_options(model);
  // The explicit steps are the only solver of a heat model that is not PETSc's.
  if (const auto table = model.find("solver"))
    if (const auto backend = table->section().find("backend"))
      always_implicit |= backend->choice({"builtin", "petsc"}) == "petsc";

  static_cast<void>(model.at("materials"));
  for (const auto& section : model.sections("materials"))
    materials.push_back(
        read_material(section, study.inputs, transient(), model.find("deck").has_value()));
  terms = read_load_terms(model, {study.inputs, transient()});
}

}  // namespace fieldcast::fem::heat
