#include "fem/heat/indicators.hpp"

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

/// The cells' positions, sizes and conductances, which decide how far their errors spread.
struct CellLayout {
  CellLayout(const Problem& problem, double temperature) {
    const Mesh& mesh = *problem.body->mesh;
    const auto material_of = problem.description.materials_of_cells(mesh);
    centres.resize(3, mesh.cells.size());
    sizes.setZero(mesh.cells.size());
    conductances.resize(mesh.cells.size());
    CellValues values;
    for (int c = 0; c < mesh.cells.size(); ++c) {
      const Cell cell = mesh.cells[c];
      const MaterialCurves& curves = *problem.curves[material_of[c]];
      const double conductivity = curves.conductivity(temperature).value;
      centres.col(c) = centre_of(cell, mesh.points);
      for (const int corner : cell.corners())
        sizes[c] += 1.6 * (mesh.points[corner] - centres.col(c)).norm() / cell.element.corner_count;
      values.map(cell, mesh.points);
      conductances[c] = conductivity * std::cbrt(values.weights().sum());
      diffusivity = std::max(diffusivity, conductivity / curves.capacity(temperature).value);
    }
  }

  [[nodiscard]] Eigen::ArrayXd distances_from(int cell) const {
    return (centres.colwise() - centres.col(cell)).colwise().norm();
  }

  Eigen::Matrix3Xd centres;
  Eigen::ArrayXd sizes;
  Eigen::ArrayXd conductances;
  double diffusivity = 0;  ///< The largest of any material.
};

Eigen::ArrayXd roughness_at(const MeshError::Snapshot& level) {
  return Eigen::Map<const Eigen::ArrayXf>(level.roughness.data(), std::ssize(level.roughness))
      .cast<double>();
}

/// The squared energy norm of each cell's error, integrated over time up to a snapshot.
Eigen::ArrayXd error_energies(const CellLayout& cells, const MeshError& error, std::size_t level) {
  if (level == 0) return cells.conductances * roughness_at(error.levels[0]).square();
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(cells.sizes.size());
  for (std::size_t k = 1; k <= level; ++k)
    sum +=
        (error.levels[k].time - error.levels[k - 1].time) * roughness_at(error.levels[k]).square();
  return cells.conductances * sum;
}

Eigen::VectorXd summing_to(double sum, const Eigen::ArrayXd& weights) {
  return weights.sum() > 0 ? (sum / weights.sum()) * weights : weights;
}

/// A cell's error affects a probe through the unresolved part of the Green's function, which decays
/// quickly with distance. The rest of the band is pollution error, and is shared by error energy
/// among the cells within the diffusion length.
Indicators indicators_of(const Problem& problem, const CellLayout& cells, const Monitor& monitor,
                         const MeshError& error, const MeshError::OutputError& reading) {
  Eigen::ArrayXd energies = error_energies(cells, error, reading.level);
  if (reading.cells.empty()) return {summing_to(reading.half_width, energies), {}};

  // A band is about this many times the roughness that causes it.
  constexpr double band_of_roughness = 4;
  const Eigen::ArrayXd roughness = band_of_roughness * roughness_at(error.levels[reading.level]);
  Eigen::ArrayXd near = Eigen::ArrayXd::Zero(energies.size());
  if (monitor.search_sign() != 0) {
    for (const auto& [cell, uncertainty] : reading.cells)
      near[cell] = std::min({uncertainty, roughness[cell], reading.half_width});
    return {summing_to(reading.half_width - near.maxCoeff(), energies), near};
  }

  const double time = error.levels[reading.level].time;
  Eigen::ArrayXd reached = Eigen::ArrayXd::Constant(energies.size(), time > 0 ? 0 : 1);
  for (const auto& entry : reading.cells) {
    const Eigen::ArrayXd gaps = (cells.distances_from(entry.first) - cells.sizes).max(0);
    near += roughness * (1 + 2 * gaps / cells.sizes).pow(-2 - problem.body->mesh->order) / 8;
    if (time > 0) reached += (-gaps.square() / (8 * cells.diffusivity * time)).max(-200).exp();
  }
  const double explained = std::min(near.sum(), reading.half_width);
  return {
      summing_to(explained, near) + summing_to(reading.half_width - explained, energies * reached),
      {}};
}

}  // namespace

std::vector<Indicators> find_indicators(const Problem& problem, std::span<const Monitor> monitors,
                                        const MeshError& error, double temperature) {
  const CellLayout cells(problem, temperature);
  std::vector<Indicators> indicators;
  for (std::size_t i = 0; i < monitors.size(); ++i)
    indicators.push_back(indicators_of(problem, cells, monitors[i], error, error.readings[i]));
  return indicators;
}

}  // namespace fieldcast::fem::heat
