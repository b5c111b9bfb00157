#include "fem/heat/description.hpp"
#include "fem/checkpoint.hpp"
#include "fem/plausibility.hpp"

namespace fieldcast::fem::heat {
namespace {

constexpr Bounds physical_temperature{.low = absolute_zero, .inclusive = true};
constexpr Bounds fraction{.low = 0, .high = 1, .inclusive = true};

class Reader {
 public:
  Reader(std::span<const Input> inputs, bool transient) : inputs_(inputs), transient_(transient) {}

  [[nodiscard]] Material material(const Section& section) const {
    Material result{Region(section),
                    Law(measured(section.at("conductivity"), measures::conductivity), inputs_,
                        "xyzT", positive)};
    result.place = section.place();
    const auto property = [&](const char* key, const Measure& measure) {
      if (!transient_ && !section.find(key)) return Law(1);
      return Law(measured(section.at(key), measure), inputs_, "xyzT", positive);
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
    for (const auto* key : {"youngs_modulus", "poisson_ratio", "thermal_expansion"})
      static_cast<void>(section.find(key));
    refuse_unreal_material(section, inputs_);
    return result;
  }

  [[nodiscard]] Boundary boundary(const Section& section) const {
    const auto convection =
        law(section, "convection", measures::film_coefficient, "xyzT", non_negative);
    Boundary result{Selection(section, inputs_),
                    law(section, "temperature", measures::temperature, "xyz", physical_temperature),
                    law(section, "flux", measures::heat_flux, "xyzT"),
                    law(section, "ambient", measures::temperature, "xyz", physical_temperature),
                    convection.value_or(Law()),
                    law(section, "emissivity", measures::ratio, "xyzT", fraction)};
    result.stefan_boltzmann *= UnitSystem::of(section).per_si(measures::heat_flux);
    static_cast<void>(section.find("name"));
    section.reject_unknown_keys();
    const bool exchanges = convection || result.emissivity;
    if (result.temperature && (result.flux || result.ambient || exchanges))
      throw InputError(result.temperature->place(),
                       "fixes the temperature, so a flux, convection or radiation there would do "
                       "nothing. Keep one or the other.");
    if (exchanges && !result.ambient)
      throw InputError(section.place(), "'ambient' is missing. Add the surroundings' temperature.");
    if (result.ambient && !exchanges)
      throw InputError(result.ambient->place(),
                       "does nothing alone. Add convection or emissivity.");
    if (!result.temperature && !result.flux && !exchanges)
      throw InputError(section.place(),
                       "sets nothing. Add temperature, flux, or ambient with convection or "
                       "emissivity. A face with no entry is insulated.");
    return result;
  }

  [[nodiscard]] Source source(const Section& section) const {
    const auto total = law(section, "power", measures::power, "");
    const auto density = law(section, "power_density", measures::power_density, "xyzT");
    if (total.has_value() == density.has_value())
      throw InputError(section.place(), "needs either power or power_density.");
    return {Region(section), total ? *total : *density, total.has_value()};
  }

  [[nodiscard]] Inductor inductor(const Section& section) const {
    Inductor result{.surface = Selection(section, inputs_), .place = section.place()};
    if (const auto axis = section.find("axis"))
      result.axis = axis->choice({"x", "y", "z"})[0] - 'x';
    result.frequency =
        Expression(measured(section.at("frequency"), measures::frequency), inputs_, "", positive);
    result.resistivity =
        Law(measured(section.at("resistivity"), measures::resistivity), inputs_, "T", positive);
    if (const auto permeability = section.find("permeability"))
      result.permeability = Law(*permeability, inputs_, "T", positive);
    if (const auto efficiency = section.find("efficiency"))
      result.efficiency =
          Expression(measured(*efficiency, measures::ratio), inputs_, "", {1e-6, 1, true});
    result.travel = law(section, "travel", measures::length, "").value_or(Law());
    // It has the dimension of a force for each ampere squared.
    result.vacuum_permeability *= UnitSystem::of(section).per_si(measures::force);
    for (const auto& item : section.at("coils").list()) result.rows.push_back(row(item.section()));
    return result;
  }

 private:
  /// A load, which may also depend on time if there is any.
  [[nodiscard]] std::optional<Law> law(const Section& section, std::string_view key,
                                       const Measure& measure, const std::string& locals,
                                       Bounds bounds = {}) const {
    const auto setting = section.find(key);
    if (!setting) return std::nullopt;
    Law result(measured(*setting, measure), inputs_, locals + 't', bounds);
    if (!transient_ && result.uses_any("t"))
      throw InputError(result.place(),
                       "depends on the time t, but the model is steady. Add a duration.");
    return result;
  }

  [[nodiscard]] CoilRow row(const Section& section) const {
    CoilRow result{
        Expression(measured(section.at("start"), measures::length), inputs_),
        Expression(measured(section.at("length"), measures::length), inputs_, "", positive)};
    if (const auto gap = section.find("gap"))
      result.gap = Expression(measured(*gap, measures::length), inputs_, "", non_negative);
    if (const auto count = section.find("count"))
      result.count = static_cast<int>(count->integer(1, 1000));
    static_cast<void>(section.at("power"));
    result.power = *law(section, "power", measures::power, "", non_negative);
    return result;
  }

  std::span<const Input> inputs_;
  bool transient_;
};

}  // namespace

std::vector<Point> Boundary::places(const Mesh& mesh, std::span<const double> inputs,
                                    int count) const {
  return temperature ? spread_over(selection.nodes(mesh, inputs), mesh.points, count)
                     : spread_over(selection.faces(mesh, inputs), mesh.points, count);
}

std::vector<const Law*> Boundary::laws() const {
  std::vector given{&convection};
  for (const auto* law : {&temperature, &flux, &ambient, &emissivity})
    if (*law) given.push_back(&**law);
  return given;
}

Effects Description::effects(std::size_t input) const {
  Effects found;
  const auto add = [&](Effect effect, const auto&... values) {
    found.add_if((values.uses_input(input) || ...), effect);
  };
  for (const auto& material : materials) {
    add(Effect::conduction, material.conductivity);
    add(Effect::heat_capacity, material.density, material.specific_heat);
  }
  for (const auto& boundary : boundaries) {
    add(Effect::load_place, boundary.selection);
    for (const Law* law : boundary.laws()) add(Effect::load, *law);
  }
  for (const auto& source : sources) add(Effect::load, source.strength);
  for (const auto& inductor : inductors) {
    add(Effect::load, inductor.frequency, inductor.resistivity, inductor.permeability,
        inductor.efficiency);
    add(Effect::load_place, inductor.surface, inductor.travel);
    for (const auto& row : inductor.rows) {
      add(Effect::load, row.power);
      add(Effect::load_place, row.start, row.length, row.gap);
    }
  }
  if (duration) add(Effect::timing, *duration);
  if (initial_temperature) add(Effect::initial_state, *initial_temperature);
  return found;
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

  if (const auto solver = model.find("solver"))
    if (const auto options = solver->section().find("petsc_options"))
      petsc_options = options->text();

  const Reader reader(study.inputs, transient());
  static_cast<void>(model.at("materials"));
  for (const auto& section : model.sections("materials"))
    materials.push_back(reader.material(section));
  const auto read_terms = [&](const char* key, auto& list, auto read) {
    for (const auto& section : model.sections(key)) {
      const auto name = section.find("name");
      terms.push_back(name ? name->text() : "");
      list.push_back((reader.*read)(section));
    }
  };
  read_terms("boundaries", boundaries, &Reader::boundary);
  read_terms("sources", sources, &Reader::source);
  read_terms("induction", inductors, &Reader::inductor);
}

}  // namespace fieldcast::fem::heat
