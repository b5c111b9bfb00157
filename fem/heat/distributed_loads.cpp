#include "fem/heat/distributed_loads.hpp"

#include "fem/heat/integrals.hpp"
#include "fem/heat/robin_term.hpp"

namespace fieldcast::fem::heat {

Boundary::Boundary(const Section& section, const LoadContext& context)
    : selection(section, context.inputs),
      temperature(
          context.law(section, "temperature", measures::temperature, "xyz", physical_temperature)),
      flux(context.law(section, "flux", measures::heat_flux, "xyzT")),
      ambient(context.law(section, "ambient", measures::temperature, "xyz", physical_temperature)),
      emissivity(context.law(section, "emissivity", measures::ratio, "xyzT",
                             {.low = 0, .high = 1, .inclusive = true})) {
  const auto film =
      context.law(section, "convection", measures::film_coefficient, "xyzT", non_negative);
  if (film) convection = *film;
  stefan_boltzmann *= UnitSystem::of(section).per_si(measures::heat_flux);
  section.reject_unknown_keys();
  const bool exchanges = film || emissivity;
  if (temperature && (flux || ambient || exchanges))
    throw InputError(temperature->place(),
                     "fixes the temperature, so a flux, convection or radiation there would do "
                     "nothing. Keep one or the other.");
  if (exchanges && !ambient)
    throw InputError(section.place(), "'ambient' is missing. Add the surroundings' temperature.");
  if (ambient && !exchanges)
    throw InputError(ambient->place(), "does nothing alone. Add convection or emissivity.");
  if (!temperature && !flux && !exchanges)
    throw InputError(section.place(),
                     "sets nothing. Add temperature, flux, or ambient with convection or "
                     "emissivity. A face with no entry is insulated.");
}

std::vector<const Law*> Boundary::laws() const {
  std::vector given{&convection};
  for (const auto* law : {&temperature, &flux, &ambient, &emissivity})
    if (*law) given.push_back(&**law);
  return given;
}

void Boundary::add_effects(std::size_t input, Effects& effects) const {
  LoadTerm::add_effects(input, effects);
  effects.add_if(selection.uses_input(input), Effect::load_place);
}

std::vector<int> Boundary::nodes(const Mesh& mesh, std::span<const double> inputs) const {
  return temperature ? selection.nodes(mesh, inputs)
                     : distinct(selection.faces(mesh, inputs).all_nodes());
}

std::vector<Point> Boundary::sample_points(const Mesh& mesh, std::span<const double> inputs,
                                           int count) const {
  return temperature ? spread_over(selection.nodes(mesh, inputs), mesh.points, count)
                     : spread_over(selection.faces(mesh, inputs), mesh.points, count);
}

std::unique_ptr<DiscreteLoad> Boundary::bind(const MeshedBody& body,
                                             std::span<const double> inputs) const {
  return temperature ? nullptr : std::make_unique<RobinTerm>(*this, body, inputs);
}

std::vector<int> Boundary::anchored_nodes(const Mesh& mesh, std::span<const double> inputs) const {
  const auto may_act = [&](const Law& law) { return law.uses_any("xyzT") || law(inputs) > 0; };
  const bool anchors = temperature || may_act(convection) || (emissivity && may_act(*emissivity)) ||
                       (flux && flux->uses_any("T"));
  return anchors ? nodes(mesh, inputs) : std::vector<int>();
}

std::optional<LoadTerm::Supply> Boundary::nonuniform_supply(const Mesh& mesh,
                                                            std::span<const double> inputs) const {
  if (!flux || !flux->uses_any("xyz")) return std::nullopt;
  return Supply{&*flux, selection.faces(mesh, inputs)};
}

VolumeSource::VolumeSource(const Section& section, const LoadContext& context) : region(section) {
  const auto total = context.law(section, "power", measures::power, "");
  const auto density = context.law(section, "power_density", measures::power_density, "xyzT");
  if (total.has_value() == density.has_value())
    throw InputError(section.place(), "needs either power or power_density.");
  strength = total ? *total : *density;
  is_total = total.has_value();
}

std::vector<Point> VolumeSource::sample_points(const Mesh& mesh, std::span<const double> /*inputs*/,
                                               int count) const {
  return spread_over(distinct(cells_of(region, mesh).all_nodes()), mesh.points, count);
}

std::unique_ptr<DiscreteLoad> VolumeSource::bind(const MeshedBody& body,
                                                 std::span<const double> inputs) const {
  return std::make_unique<RobinTerm>(*this, body, inputs);
}

std::vector<int> VolumeSource::anchored_nodes(const Mesh& mesh,
                                              std::span<const double> /*inputs*/) const {
  return strength.uses_any("T") ? distinct(cells_of(region, mesh).all_nodes()) : std::vector<int>();
}

std::optional<LoadTerm::Supply> VolumeSource::nonuniform_supply(
    const Mesh& mesh, std::span<const double> /*inputs*/) const {
  if (!strength.uses_any("xyz")) return std::nullopt;
  return Supply{&strength, cells_of(region, mesh)};
}

std::unique_ptr<LoadTerm> read_boundary(const Section& section, const LoadContext& context) {
  return std::make_unique<Boundary>(section, context);
}

std::unique_ptr<LoadTerm> read_source(const Section& section, const LoadContext& context) {
  return std::make_unique<VolumeSource>(section, context);
}

}  // namespace fieldcast::fem::heat
