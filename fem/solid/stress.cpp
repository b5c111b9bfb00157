#include "fem/solid/stress.hpp"

#include <algorithm>

#include "fem/mesh/linear_fit.hpp"
#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {
namespace {

/// The linear fit of the cell's stresses, with a row for each of its nodes.
Eigen::Matrix<double, Eigen::Dynamic, 6> fitted_stresses(const StructuralElement& cell,
                                                         const Vectors& displacements) {
  thread_local RowMatrix at_points;
  cell.stresses(displacements, 1, at_points);
  return linear_fit(cell.cell().element).points_to_nodes.lazyProduct(at_points.leftCols<6>());
}

}  // namespace

double von_mises(const Stress& s) {
  const Point differences(s[0] - s[1], s[1] - s[2], s[2] - s[0]);
  return std::sqrt(differences.squaredNorm() / 2 + 3 * s.tail<3>().squaredNorm());
}

RowMatrix nodal_stresses(const Solid& solid, const Vectors& displacements) {
  RowMatrix result = RowMatrix::Zero(solid.mesh.node_count(), 6);
  Elements elements(solid);
  for (int material = 0; material < std::ssize(solid.materials); ++material) {
    RowMatrix sums = RowMatrix::Zero(result.rows(), 7);  // The last column counts the cells.
    for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c) {
      if (solid.material_of_cell[c] != material || c >= solid.mesh.solid_count) continue;
      const auto& cell = elements.at(c);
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
  // Members that meet have stresses of their own, so those are not averaged.
  for (int c = solid.mesh.solid_count; c < solid.mesh.cells.size(); ++c) {
    const auto fitted = fitted_stresses(elements.at(c), displacements);
    for (int a = 0; const int node : solid.mesh.cells[c].nodes)
      if (const Stress own = fitted.row(a++); von_mises(own) > von_mises(result.row(node)))
        result.row(node).head<6>() = own;
  }
  return result;
}

StressGauge::StressGauge(const Solid& solid, const Location& location) : solid_(solid) {
  if (location.cell >= solid.mesh.solid_count) {
    weights_.emplace_back(location.cell, location.shapes);
    return;
  }
  const auto& cells = solid.mesh.cells;
  const auto home = cells[location.cell].nodes;
  std::vector<int> local(solid.mesh.points.size(), -1);
  for (int a = 0; a < std::ssize(home); ++a) local[home[a]] = a;
  std::vector<int> sharers(home.size());
  for (int c = 0; c < solid.mesh.solid_count; ++c) {
    if (solid.material_of_cell[c] != solid.material_of_cell[location.cell] ||
        std::ranges::all_of(cells[c].corners(), [&](int node) { return local[node] < 0; }))
      continue;
    weights_.emplace_back(c, Eigen::VectorXd::Zero(cells[c].element.size()));
    for (const int node : cells[c].nodes)
      if (local[node] >= 0) ++sharers[local[node]];
  }
  for (auto& [c, weights] : weights_)
    for (int a = 0; a < weights.size(); ++a)
      if (const int b = local[cells[c].nodes[a]]; b >= 0)
        weights[a] = location.shapes[b] / sharers[b];
}

Vectors StressGauge::forces() const {
  Vectors result = Vectors::Zero(3 * solid_.mesh.node_count(), 6);
  Vectors unit = Vectors::Zero(result.rows(), 1);
  Elements elements(solid_);
  for (const auto& [c, weights] : weights_) {
    const auto& cell = elements.at(c);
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
  Elements elements(solid_);
  for (const auto& [c, weights] : weights_) {
    const auto& cell = elements.at(c);
    sum += fitted_stresses(cell, displacements).transpose().lazyProduct(weights);
  }
  return sum;
}

}  // namespace fieldcast::fem
