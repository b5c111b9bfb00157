#include "fem/solid/mortar.hpp"

#include <Eigen/Cholesky>

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

/// Each cell fits the field by least squares, and each node takes a mean of its cells' values.
MortarProjection::MortarProjection(const Cells& cells, std::span<const Point> points) {
  constexpr int points_along = 8;  // The field has kinks within a cell.
  std::map<const Element*, std::vector<Element::QuadraturePoint>> rules;
  std::map<int, double> totals;
  for (int c = 0; c < cells.size() && cells[c].element.dimension > 0; ++c) {
    const Cell cell{
        Element::of(cells[c].element.shape, cells[c].element.order, cells[c].element.variant),
        cells[c].nodes};
    auto& rule = rules[&cell.element];
    if (rule.empty()) rule = cell.element.fine_quadrature(points_along);
    Eigen::MatrixXd shapes(cell.element.size(), rule.size());
    Eigen::MatrixXd weighted = shapes;
    const auto first = static_cast<int>(samples.size());
    for (int q = 0; const auto& [weight, own] : rule) {
      const Eigen::Matrix3d tangents = tangents_at(cell, own, points);
      const Point across = cell.element.dimension == 1 ? Point(tangents.col(0))
                                                       : tangents.col(0).cross(tangents.col(1));
      shapes.col(q) = own.values;
      weighted.col(q++) = weight * across.norm() * own.values;
      samples.push_back(interpolate(cell, own.values, points));
    }
    const Eigen::MatrixXd fit =
        Eigen::MatrixXd(weighted * shapes.transpose()).ldlt().solve(weighted);
    for (int a = 0; const int node : cell.nodes) {
      // The corner of a quadratic triangle carries no area, so any mean suits it.
      const double share = std::max(weighted.row(a).sum(), 0.01 * weighted.sum());
      totals[node] += share;
      for (int q = 0; q < fit.cols(); ++q) weights[node].emplace_back(first + q, share * fit(a, q));
      ++a;
    }
  }
  for (auto& [node, own] : weights)
    for (auto& [sample, weight] : own) weight /= totals[node];
}

}  // namespace fieldcast::fem
