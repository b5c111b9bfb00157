#include "fem/heat/worst_case_inputs.hpp"

#include <utility>
#include "fem/heat/distributed_loads.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/locator.hpp"

namespace fieldcast::fem::heat {
namespace {

/// The ratio of the body's size to its thermal boundary layers, from the Biot and Fourier numbers.
/// Zero where a law is undefined.
double steepness(const Description& description, const Mesh& mesh, std::span<const double> inputs,
                 double temperature) try {
  const auto box = bounding_box(mesh);
  const double size = box.sizes().mean();
  const double duration = description.transient() ? (*description.duration)(inputs) : infinity;
  Locals locals = locals_at(box.center(), description.transient() ? duration / 2 : 0);
  locals.T = temperature;
  double convection = 0;
  for (const auto* boundary : description.terms_of<Boundary>())
    convection += boundary->convection(inputs, locals);
  double sum = 0;
  for (const auto& material : description.materials) {
    const double conductivity = material.conductivity(inputs, locals);
    const double capacity =
        material.density(inputs, locals) * material.specific_heat(inputs, locals);
    sum += 1 + size * (convection / conductivity + std::sqrt(capacity / conductivity / duration));
  }
  return sum;
} catch (const InputError&) {
  return 0;
}

}  // namespace

std::optional<std::vector<double>> worst_case_inputs(const Description& description,
                                                     const Geometry& geometry,
                                                     std::span<const Input> inputs,
                                                     double temperature) {
  auto point = nominal_values(inputs);
  const auto steepness_here = [&] {
    return steepness(description, *geometry.reference().mesh, point, temperature);
  };
  const double nominal = steepness_here();
  double steepest = nominal;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    for (const double end : {0.0, 1.0}) {
      if (geometry.uses_input(i)) continue;
      const double before = std::exchange(point[i], inputs[i].at(end));
      if (const double now = steepness_here(); now > steepest)
        steepest = now;
      else
        point[i] = before;
    }
  return steepest > 1.5 * nominal ? std::optional(point) : std::nullopt;
}

}  // namespace fieldcast::fem::heat
