#include "fem/mesh/fine_sampling.hpp"

#include <algorithm>

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

FineSampling::FineSampling(int cells, std::span<const Point> points, std::span<const double> inputs)
    : cells_(cells), points_(points), inputs_(inputs) {}

FineSampling::Means FineSampling::operator()(const Expression& formula, const Cell& cell,
                                             double time) {
  constexpr double samples = 1e5;
  auto& fine = rules_[&cell.element];
  if (fine.empty()) {
    const double along = std::pow(samples / cells_, 1.0 / cell.element.dimension);
    fine = cell.element.fine_quadrature(static_cast<int>(std::clamp(along, 4.0, 12.0)));
  }
  const auto means = [&](const std::vector<Element::QuadraturePoint>& rule) {
    Eigen::Array3d sums = Eigen::Array3d::Zero();
    for (const auto& [weight, shapes] : rule) {
      const double value =
          formula(inputs_, locals_at(interpolate(cell, shapes.values, points_), time));
      sums += weight * Eigen::Array3d(value, std::abs(value), 1);
    }
    return std::pair(sums[0] / sums[2], sums[1] / sums[2]);
  };
  const auto [mean, size] = means(fine);
  return {size, std::abs(mean - means(cell.element.quadrature).first)};
}

}  // namespace fieldcast::fem
