#include "fem/solid/distributing_coupling.hpp"

#include <algorithm>

#include "fem/algebra/spectrum.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

DistributingCoupling::DistributingCoupling(const Cells& cells, std::span<const Point> points) {
  // Offsets from a node avoid cancellation far from the origin.
  const Point& origin = points[cells[0].nodes[0]];
  Eigen::Matrix3d squares = Eigen::Matrix3d::Zero();
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    values.map(cells[c], points);
    for (int q = 0; q < values.size(); ++q) {
      const Point offset = values.position(q) - origin;
      measure_ += values.weight(q);
      centroid_ += values.weight(q) * offset;
      squares += values.weight(q) * offset * offset.transpose();
    }
  }
  centroid_ /= measure_;
  squares -= measure_ * centroid_ * centroid_.transpose();
  centroid_ += origin;
  inertia_ = squares.trace() * Eigen::Matrix3d::Identity() - squares;
  const auto [moments, axes] = spectrum_of(inertia_);
  for (int i = 0; i < 3; ++i)
    if (moments[i] > 1e-10 * moments[2])
      inverse_ += axes.col(i) * axes.col(i).transpose() / moments[i];
}

Eigen::Matrix<double, 3, 6> DistributingCoupling::tractions_at(const Point& point) const {
  Eigen::Matrix<double, 3, 6> tractions;
  tractions << Eigen::Matrix3d::Identity() / measure_, -cross_matrix(point - centroid_) * inverse_;
  return tractions;
}

SparseColumns DistributingCoupling::forces(const Cells& cells,
                                           std::span<const Point> points) const {
  SparseColumns forces{distinct(cells.all_nodes())};
  forces.values.setZero(3 * std::ssize(forces.nodes), 6);
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    values.map(cells[c], points);
    for (int a = 0; a < cells[c].element.size(); ++a) {
      const auto row =
          std::ranges::lower_bound(forces.nodes, cells[c].nodes[a]) - forces.nodes.begin();
      for (int q = 0; q < values.size(); ++q)
        forces.values.block<3, 6>(3 * row, 0) +=
            values.weight(q) * values.shapes(q)[a] * tractions_at(values.position(q));
    }
  }
  return forces;
}

}  // namespace fieldcast::fem
