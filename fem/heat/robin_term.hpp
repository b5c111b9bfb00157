#pragma once

#include "fem/heat/body.hpp"

namespace fieldcast::fem::heat {

/// Heat that enters over faces or throughout cells: a flux or source, convection and radiation.
class RobinTerm {
 public:
  RobinTerm(const Boundary& boundary, const Body& body, std::span<const double> inputs);
  RobinTerm(const Source& source, const Body& body, std::span<const double> inputs);

  [[nodiscard]] bool uses_time() const { return uses_any("t"); }
  [[nodiscard]] bool uses_temperature() const { return ambient_ != nullptr || uses_any("T"); }
  /// Whether one of its laws is given in terms of temperature.
  [[nodiscard]] bool has_temperature_law() const { return uses_any("T"); }
  [[nodiscard]] bool linear() const { return emissivity_ == nullptr && !uses_any("T"); }

  /// The faces, cells or lumped nodes that touch this rank's nodes, in local numbers.
  [[nodiscard]] const Cells& patches() const { return patches_; }

  /// Adds to the loads of the owned nodes, and returns the sum. `slopes` gets, patch by patch, the
  /// matrix of how fast the loads fall as the temperatures rise. `drivers` is extended to the
  /// temperatures towards which this exchange drives the body.
  double add(double time, std::span<const double> temperature, std::span<double> load,
             std::vector<double>* slopes, Range& drivers) const;

 private:
  class Density;

  [[nodiscard]] bool uses_any(std::string_view locals) const;
  /// Returns the volume or area that the owned nodes stand for.
  double lay_out(const Cells& cells, const Body& body);

  std::span<const double> inputs_;
  const Law* supply_ = nullptr;
  const Law* ambient_ = nullptr;
  const Law* convection_ = nullptr;
  const Law* emissivity_ = nullptr;
  double stefan_boltzmann_ = 0;
  double supply_scale_ = 1;
  int owned_ = 0;
  bool lumped_ = false;
  Cells patches_;
  std::vector<double> weights_;   ///< Of each quadrature point of each patch.
  std::vector<Point> positions_;  ///< Likewise, if any law needs them.
};

}  // namespace fieldcast::fem::heat
