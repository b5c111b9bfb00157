#pragma once

#include "fem/heat/body.hpp"
#include "fem/heat/distributed_loads.hpp"

namespace fieldcast::fem::heat {

/// Heat that enters over faces or throughout cells: a flux or source, convection and radiation.
class RobinTerm final : public DiscreteLoad {
 public:
  RobinTerm(const Boundary& boundary, const MeshedBody& body, std::span<const double> inputs);
  RobinTerm(const VolumeSource& source, const MeshedBody& body, std::span<const double> inputs);

  [[nodiscard]] Traits traits() const override;
  [[nodiscard]] NodePairs couplings() const override;
  void mark_loaded(std::vector<bool>& loaded) const override;
  double add(double time, std::span<const double> temperature, std::span<double> load,
             std::vector<double>* slopes, Range& drivers) override;

 private:
  class Density;

  [[nodiscard]] bool uses_any(std::string_view locals) const;
  /// Returns the volume or area that the owned nodes stand for.
  double lay_out(const Cells& cells, const MeshedBody& body);

  std::span<const double> inputs_;
  const Law* supply_ = nullptr;
  const Law* ambient_ = nullptr;
  const Law* convection_ = nullptr;
  const Law* emissivity_ = nullptr;
  double stefan_boltzmann_ = 0;
  double supply_scale_ = 1;
  int owned_ = 0;
  bool lumped_ = false;
  Cells patches_;  ///< The faces, cells or lumped nodes that touch owned nodes, in local numbers.
  std::vector<double> weights_;   ///< The weight of each quadrature point of each patch.
  std::vector<Point> positions_;  ///< The quadrature points, if any law depends on position.
};

}  // namespace fieldcast::fem::heat
