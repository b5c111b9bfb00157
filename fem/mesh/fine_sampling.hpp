#pragma once

#include <map>

#include "core/expression.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// Estimates the quadrature error of a formula of position, such as a narrow peak or a step, by
/// comparison with a finer rule. The arguments must outlive it.
class FineSampling {
 public:
  /// The more `cells` it is to serve, the fewer points each gets.
  FineSampling(int cells, std::span<const Point> points, std::span<const double> inputs);

  /// Averages over one cell or face.
  struct Means {
    double size = 0;    ///< The formula's mean absolute value.
    double missed = 0;  ///< The error of the usual quadrature's mean.
  };
  [[nodiscard]] Means operator()(const Expression& formula, const Cell& cell, double time = 0);

 private:
  int cells_;
  std::span<const Point> points_;
  std::span<const double> inputs_;
  std::map<const Element*, std::vector<Element::QuadraturePoint>> rules_;
};

}  // namespace fieldcast::fem
