#pragma once

#include "fem/heat/curve.hpp"
#include "fem/heat/description.hpp"

namespace fieldcast::fem::heat {

enum class Property { conductivity, capacity };

/// One property of a material at given inputs, as a function of place times one of temperature.
class PropertyField {
 public:
  /// The spatial factor is 1 at `origin`. `temperature` is a typical temperature of the body.
  PropertyField(const Material& material, Property property, std::span<const double> inputs,
                const Point& origin, double temperature);

  [[nodiscard]] bool varies_in_space() const { return uses_any("xyz"); }
  [[nodiscard]] bool uses_inputs() const;

  /// The spatial factor. Throws InputError if the property is not separable in position and
  /// temperature.
  [[nodiscard]] double factor_at(const Point& point) const;
  [[nodiscard]] Curve curve() const;

 private:
  [[nodiscard]] bool uses_any(std::string_view locals) const;
  [[nodiscard]] double at(const Point& point, double temperature) const;

  std::vector<const Law*> laws_;  ///< The property is their product.
  std::span<const double> inputs_;
  Point origin_;
  Range limits_;
  double temperature_;
  double at_origin_;
};

}  // namespace fieldcast::fem::heat
