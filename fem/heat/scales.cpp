#include "fem/heat/scales.hpp"

namespace fieldcast::fem::heat {

/// A flow or an energy that is small beside the others, or has died away, is judged by them.
double Scales::of(const Gauge& gauge, double size) const {
  if (gauge.reads_temperature()) return span;
  if (gauge.quantity == Gauge::Quantity::travel) return size;
  if (gauge.quantity != Gauge::Quantity::heat_flow) return std::max(size, 0.1 * heat);
  return std::max({size, 0.1 * flow, time > 0 ? 0.01 * heat / time : 0});
}

/// A steady body that its loads lift off the surroundings counts the way from them too.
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
