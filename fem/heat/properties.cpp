#include "fem/heat/properties.hpp"

namespace fieldcast::fem::heat {

PropertyField::PropertyField(const Material& material, Property property,
                             std::span<const double> inputs, const Point& origin,
                             double temperature)
    : laws_(property == Property::conductivity
                ? std::vector{&material.conductivity}
                : std::vector{&material.specific_heat, &material.density}),
      inputs_(inputs),
      origin_(origin),
      limits_(material.valid.value_or(Range{absolute_zero, std::max(5000.0, 2 * temperature)})),
      temperature_(limits_.clamp(temperature)),
      at_origin_(at(origin, temperature_)) {}

bool PropertyField::uses_inputs() const { return std::ranges::any_of(laws_, &Law::uses_inputs); }

bool PropertyField::uses_any(std::string_view locals) const {
  return std::ranges::any_of(laws_, [&](const Law* law) { return law->uses_any(locals); });
}

double PropertyField::at(const Point& point, double temperature) const {
  double value = 1;
  for (const Law* law : laws_)
    value *= (*law)(inputs_, {.x = point.x(), .y = point.y(), .z = point.z(), .T = temperature});
  return value;
}

double PropertyField::factor_at(const Point& point) const {
  const double factor = at(point, temperature_) / at_origin_;
  if (!uses_any("T")) return factor;
  for (const double share : {-0.5, 0.001, 0.03, 0.1, 0.3, 1.0}) {
    const double other =
        std::lerp(temperature_, share < 0 ? limits_.low : limits_.high, std::abs(share));
    double ratio = factor;
    try {
      ratio = at(point, other) / at(origin_, other);
    } catch (const InputError&) {
      continue;  // The property does not reach that far.
    }
    if (std::abs(ratio - factor) > 1e-9 * factor)
      throw InputError(laws_[0]->place(),
                       "varies with temperature in different ways at different places. Write a "
                       "function of x, y and z times one of T, or give each region a material.");
  }
  return factor;
}

Curve PropertyField::curve() const {
  if (!uses_any("T")) return {at_origin_, temperature_};
  return {[&](double temperature) { return at(origin_, temperature); }, temperature_, limits_};
}

}  // namespace fieldcast::fem::heat
