#include "fem/solid/errors/nodal_doubt.hpp"

#include <algorithm>

namespace fieldcast::fem {

Eigen::ArrayXd hidden_peaks(const Mesh& mesh, const SurfaceMap& surface,
                            const Eigen::VectorXd& missing_volumes) {
  Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(mesh.node_count());
  for (const auto& edge : surface.edges()) {
    const auto point = [&](int i) { return mesh.points[edge.nodes[i]]; };
    const Point bow = point(2) - (point(0) + point(1)) / 2;
    const Point chord = point(1) - point(0);
    if (mesh.order == 1 || bow.cross(chord).norm() < 0.02 * chord.squaredNorm()) continue;
    const double radius = chord.squaredNorm() / 8 / bow.norm() + bow.norm() / 2;
    for (const int f : edge.faces) {
      const int c = surface.cell_of(f);
      if (missing_volumes[c] >= 0) continue;
      double depth = 0;
      for (const int node : mesh.cells[c].corners())
        depth = std::max(depth, (mesh.points[node] - point(2)).dot(bow.normalized()));
      for (const int node : mesh.surface[f].nodes)
        shares[node] = std::max(shares[node], std::min(0.7, 0.3 * (depth / radius - 0.5)));
    }
  }
  return shares;
}

Eigen::ArrayXd corner_factors(const Mesh& mesh, const SurfaceMap& surface,
                              const Eigen::VectorXd& depths) {
  Eigen::ArrayXd factors = Eigen::ArrayXd::Ones(mesh.node_count());
  CellValues values;
  for (int f = 0; f < mesh.surface.size() && mesh.order == 2; ++f) {
    const Cell face = mesh.surface[f];
    if (face.element.shape != Shape::quadrilateral) continue;
    values.map(face, mesh.points);
    const int middle = values.size() / 2;
    const double rise =
        values.normal(middle).dot(values.position(middle) - centre_of(face, mesh.points));
    const double curved = std::min(1.0, 20 * std::abs(rise) / depths[surface.cell_of(f)]);
    for (const int node : face.nodes)
      factors[node] = std::max(factors[node], 1 + 6 * curved * (1 - values.distortion()));
  }
  return factors;
}

Eigen::ArrayXd noise_at_nodes(const Mesh& mesh, const OutputFunctional& functional,
                              const CellEnergies& energies, int column) {
  const int first = functional.of_section ? mesh.first_line() : 0;
  const Eigen::VectorXd own =
      (functional.of_section ? energies.section_squares : energies.squares)[column] *
      functional.weights.cwiseAbs2();
  Eigen::ArrayX4d sums = Eigen::ArrayX4d::Zero(mesh.node_count(), 4);
  for (int c = first; c < mesh.cells.size(); ++c) {
    if (!functional.readable[c] && mesh.has_members()) continue;
    // At a corner, a linear fit misses the parabola of each axis by √5 times its rms. Hexahedra all
    // miss alike, so no jump between them shows that.
    const auto& element = mesh.cells[c].element;
    const double peak = element.shape == Shape::hexahedron && element.order == 2 ? 8 : 1;
    const Eigen::Array4d of_cell(own[c - first], energies.error(c, column) * energies.moduli[c],
                                 energies.volumes[c], peak * own[c - first]);
    for (const int node : mesh.cells[c].nodes) sums.row(node) += of_cell.transpose();
  }
  Eigen::ArrayXd part = (sums.col(2) > 0).select((sums.col(0) / sums.col(2)).sqrt(), 0);
  if (functional.of_section) return part;
  const Eigen::ArrayXd whole =
      functional.per_stress * (sums.col(2) > 0).select((sums.col(1) / sums.col(2)).sqrt(), 0);
  return whole.min(2.5 * part)
      .max((sums.col(2) > 0).select((sums.col(3) / sums.col(2)).sqrt(), 0))
      .max(whole / 20);
}

}  // namespace fieldcast::fem
