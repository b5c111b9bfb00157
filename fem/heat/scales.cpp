#include "fem/heat/scales.hpp"

namespace fieldcast::fem::heat {

/// A small or decayed flow or energy is judged relative to the total for the body.
double Scales::of(const Monitor& monitor, double size) const {
  if (monitor.reads_temperature()) return span;
  if (monitor.quantity == Monitor::Quantity::travel) return size;
  if (monitor.quantity != Monitor::Quantity::heat_flow) return std::max(size, 0.1 * heat);
  return std::max({size, 0.1 * flow, time > 0 ? 0.01 * heat / time : 0});
}

/// For a steady body heated or cooled from one side of its ambient temperature, the span includes
/// that ambient.
double temperature_span(const Problem& problem, Range seen) {
  const Range bounds = problem.bounds();
  if (!problem.description.transient() && std::isinf(bounds.low) != std::isinf(bounds.high))
    seen.extend(std::isinf(bounds.low) ? bounds.high : bounds.low);
  return std::max(seen.span(), least_span(seen));
}

double widening_for(double change, double scale, double ratio) {
  const double unresolved = scale > 0 ? std::abs(change) / scale * ratio / (ratio - 1) : 0;
  return 1 / std::max(1 - unresolved, 0.1);
}

}  // namespace fieldcast::fem::heat
