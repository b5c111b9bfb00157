#include "fem/heat/problem.hpp"

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {

Problem::Problem(const Description& description, std::vector<double> point,
                 std::shared_ptr<const MeshedBody> meshed,
                 std::vector<std::shared_ptr<const MaterialCurves>> properties)
    : description(description),
      inputs(std::move(point)),
      body(std::move(meshed)),
      curves(std::move(properties)),
      loads(description, *body, inputs) {}

std::vector<double> Problem::initial_temperatures(double guess) const {
  std::vector<double> values(subdomain().size(), guess);
  if (const auto& given = description.initial_temperature)
    subdomain().together([&] {
      for (int node = 0; node < subdomain().size(); ++node)
        values[node] = (*given)(inputs, locals_at(body->mesh->points[subdomain().mesh_node(node)]));
    });
  return values;
}

/// A steady body that is anchored only by temperature-dependent fluxes or sources has no known
/// bounds.
Range Problem::bounds() const {
  const Range drivers = subdomain().merge(loads.drivers);
  return drivers.low < infinity && drivers.high > -infinity ? drivers : unbounded;
}

Range Problem::range_of(std::span<const double> temperature) const {
  const Eigen::Map<const Eigen::ArrayXd> values(temperature.data(), subdomain().owned());
  return subdomain().merge(values.size() == 0 ? Range()
                                              : Range{values.minCoeff(), values.maxCoeff()});
}

std::vector<double> Problem::gains(std::span<const double> from, std::span<const double> to) const {
  std::vector<double> gained(subdomain().owned());
  for (std::size_t m = 0; m < curves.size(); ++m) {
    const Curve& capacity = curves[m]->capacity;
    for (const int node : body->blocks[m].nodes)
      if (node < subdomain().owned())
        gained[node] += body->blocks[m].volumes[node] *
                        (capacity(to[node]).integral - capacity(from[node]).integral);
  }
  return gained;
}

Range Problem::known_range(std::size_t material) const {
  const auto& [conductivity, capacity] = *curves[material];
  return capacity.range().clamp(
      conductivity.range().clamp(description.materials[material].stated_range()));
}

void Problem::require_valid(const State& state) const {
  const double margin = 1e-6 * (1 + state.range.span());
  for (std::size_t m = 0; m < curves.size(); ++m) {
    const Material& material = description.materials[m];
    const Range known = known_range(m);
    const Range allowed = known.widened(margin);
    if (allowed.holds(state.range)) continue;

    const Range possible = bounds();
    Range reached;
    for (const int node : body->blocks[m].nodes)
      reached.extend(possible.clamp(state.temperature[node]));
    reached = subdomain().merge(reached);
    if (allowed.holds(reached)) continue;

    const bool hot = reached.high > allowed.high;
    const Range stated = material.stated_range();
    const double limit = hot ? known.high : known.low;
    const char* cause = limit != (hot ? stated.high : stated.low)
                            ? "where its properties end. Give properties that hold further, and "
                              "state their valid_temperatures"
                        : material.valid ? "where its valid range ends"
                                         : "which is absolute zero. Check the signs of the loads";
    throw WorkError(
        "{}",
        material.place.locate(fmt::format(
            "the material reached {:.6g} C{}, {} {:g} C, {}.", hot ? reached.high : reached.low,
            description.transient() ? fmt::format(" at t = {:.4g} s", state.time) : "",
            hot ? "above" : "below", limit, cause)));
  }
}

void extrapolate(const State& before, const State& now, double time, std::vector<double>& values) {
  const double reach = now.time > before.time ? (time - now.time) / (now.time - before.time) : 0;
  values.resize(now.temperature.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = now.temperature[i] + reach * (now.temperature[i] - before.temperature[i]);
}

}  // namespace fieldcast::fem::heat
