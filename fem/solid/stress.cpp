#include "fem/solid/stress.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>

#include "fem/solid/elastic_cell.hpp"

namespace fieldcast::fem {
namespace {

/// The matrix from values at the quadrature points to their linear fit at the nodes.
const Eigen::MatrixXd& extrapolation(const Element& element) {
  static std::map<const Element*, Eigen::MatrixXd> made;
  auto& matrix = made[&element];
  if (matrix.size() > 0) return matrix;
  Eigen::MatrixXd at_nodes(element.size(), element.corner_count);
  for (int a = 0; a < element.size(); ++a)
    at_nodes.row(a) = Element::of(element.shape, 1).at(element.nodes[a]).values;
  Eigen::MatrixXd at_points(element.quadrature.size(), element.corner_count);
  Eigen::MatrixXd weighted = at_points.transpose();
  for (int q = 0; q < at_points.rows(); ++q) {
    at_points.row(q) = element.quadrature[q].shapes.values.transpose().lazyProduct(at_nodes);
    weighted.col(q) = element.quadrature[q].weight * at_points.row(q);
  }
  return matrix = at_nodes *
                  Eigen::MatrixXd(Eigen::MatrixXd(weighted * at_points).ldlt().solve(weighted));
}

/// A row for each of the cell's nodes.
Eigen::Matrix<double, Eigen::Dynamic, 6> fitted_stresses(const ElasticCell& cell,
                                                         const Vectors& displacements) {
  const auto tensors = cell.stresses(displacements);
  Eigen::Matrix<double, Eigen::Dynamic, 6> at_points(tensors.size(), 6);
  for (int q = 0; q < at_points.rows(); ++q) {
    const auto& s = tensors[q];
    at_points.row(q) << s(0, 0), s(1, 1), s(2, 2), s(0, 1), s(1, 2), s(0, 2);
  }
  return extrapolation(cell.cell().element).lazyProduct(at_points);
}

}  // namespace

double von_mises(const Stress& s) {
  const Point differences(s[0] - s[1], s[1] - s[2], s[2] - s[0]);
  return std::sqrt(differences.squaredNorm() / 2 + 3 * s.tail<3>().squaredNorm());
}

RowMatrix nodal_stresses(const Solid& solid, const Vectors& displacements) {
  RowMatrix result = RowMatrix::Zero(solid.mesh.node_count(), 6);
  ElasticCell cell(solid);
  for (int material = 0; material < std::ssize(solid.materials); ++material) {
    RowMatrix sums = RowMatrix::Zero(result.rows(), 7);  // The last column counts the cells.
    for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c) {
      if (solid.material_of_cell[c] != material) continue;
      cell.move_to(c);
      const auto fitted = fitted_stresses(cell, displacements);
      for (int a = 0; a < fitted.rows(); ++a) {
        sums.row(cell.cell().nodes[a]).head<6>() += fitted.row(a);
        ++sums(cell.cell().nodes[a], 6);
      }
    }
    sums = solid.cell_share.sum(sums);
    for (int node = 0; node < result.rows(); ++node) {
      if (sums(node, 6) == 0) continue;
      const Stress mean = sums.row(node).head<6>() / sums(node, 6);
      if (von_mises(mean) >= von_mises(result.row(node))) result.row(node).head<6>() = mean;
    }
  }
  return result;
}

StressGauge::StressGauge(const Solid& solid, const Location& location) : solid_(solid) {
  const auto& cells = solid.mesh.cells;
  const auto home = cells[location.cell].nodes;
  std::vector<int> seat(solid.mesh.points.size(), -1);
  for (int a = 0; a < std::ssize(home); ++a) seat[home[a]] = a;
  std::vector<int> sharers(home.size());
  for (int c = 0; c < cells.size(); ++c) {
    if (solid.material_of_cell[c] != solid.material_of_cell[location.cell] ||
        std::ranges::all_of(cells[c].corners(), [&](int node) { return seat[node] < 0; }))
      continue;
    weights_.emplace_back(c, Eigen::VectorXd::Zero(cells[c].element.size()));
    for (const int node : cells[c].nodes)
      if (seat[node] >= 0) ++sharers[seat[node]];
  }
  for (auto& [c, weights] : weights_)
    for (int a = 0; a < weights.size(); ++a)
      if (const int b = seat[cells[c].nodes[a]]; b >= 0)
        weights[a] = location.shapes[b] / sharers[b];
}

Vectors StressGauge::forces() const {
  Vectors result = Vectors::Zero(3 * solid_.mesh.node_count(), 6);
  Vectors unit = Vectors::Zero(result.rows(), 1);
  ElasticCell cell(solid_);
  for (const auto& [c, weights] : weights_) {
    cell.move_to(c);
    for (const int node : cell.cell().nodes) {
      for (int row = 3 * node; row < 3 * node + 3; ++row) {
        unit(row, 0) = 1;
        result.row(row) += weights.transpose().lazyProduct(fitted_stresses(cell, unit));
        unit(row, 0) = 0;
      }
    }
  }
  return result;
}

Stress StressGauge::operator()(const Vectors& displacements) const {
  Stress sum = Stress::Zero();
  ElasticCell cell(solid_);
  for (const auto& [c, weights] : weights_) {
    cell.move_to(c);
    sum += fitted_stresses(cell, displacements).transpose().lazyProduct(weights);
  }
  return sum;
}

}  // namespace fieldcast::fem
