#include "fem/solid/errors/unresolved.hpp"

#include <algorithm>

#include "fem/mesh/fine_sampling.hpp"

namespace fieldcast::fem {
namespace {

/// For each of `cells`, `worth(cell, means, measure)` of the formula `formula_of(cell)`. Zero where
/// that is uniform.
Eigen::VectorXd sampled(const Solid& solid, const Cells& cells, double time, const auto& formula_of,
                        const auto& worth) {
  Eigen::VectorXd result = Eigen::VectorXd::Zero(cells.size());
  FineSampling sample(cells.size(), solid.mesh.points, solid.inputs);
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    const Expression* formula = formula_of(c);
    if (!formula->uses_any("xyz")) continue;
    values.map(cells[c], solid.mesh.points);
    result[c] = worth(c, sample(*formula, cells[c], time), values.weights().sum());
  }
  return result;
}

double missed_integral(int /*cell*/, FineSampling::Means means, double measure) {
  return means.missed * measure;
}

}  // namespace

Eigen::VectorXd cut_shares(const Selection& selection, const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  std::vector<bool> chosen(mesh.points.size());
  for (const int node : selection.nodes(mesh, solid.inputs)) chosen[node] = true;
  const auto is_chosen = [&](int node) { return chosen[node]; };

  // The condition is tried at further points, which belong to no cell and so to no group.
  std::vector<Point> probes;
  std::vector<std::pair<int, double>> shares_of_probes;
  std::map<const Element*, std::vector<Element::QuadraturePoint>> rules;
  for (int f = 0; f < mesh.surface.size(); ++f) {
    const Cell face = mesh.surface[f];
    if (std::ranges::none_of(face.nodes, is_chosen) || std::ranges::all_of(face.nodes, is_chosen))
      continue;
    auto& rule = rules[&face.element];
    if (rule.empty()) rule = face.element.fine_quadrature(4);
    for (const auto& [weight, shapes] : rule) {
      probes.push_back(interpolate(face, shapes.values, mesh.points));
      shares_of_probes.emplace_back(f, weight * (face.element.shape == Shape::triangle ? 2 : 1));
    }
  }
  Mesh probed = mesh;
  probed.points.insert(probed.points.end(), probes.begin(), probes.end());
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(mesh.surface.size());
  for (const int node : selection.nodes(probed, solid.inputs))
    if (const int probe = node - mesh.node_count(); probe >= 0)
      shares[shares_of_probes[probe].first] += shares_of_probes[probe].second;
  // A sliver is the margin that a condition such as x > 0.999 allows its plane.
  return (shares.array() > 0.05).select(shares, 0);
}

Eigen::VectorXd missed_stiffness(const Solid& solid, const SurfaceMap& surface) {
  Eigen::VectorXd missed = sampled(
      solid, solid.mesh.cells, 0, [&](int c) { return &solid.material(c).youngs_modulus; },
      [](int, FineSampling::Means means, double) { return means.missed / means.size; });
  for (const auto& support : solid.structure.supports) {
    const auto shares = cut_shares(support.where, solid);
    for (int f = 0; f < shares.size(); ++f) missed[surface.cell_of(f)] += shares[f] / 2;
  }
  return missed;
}

Eigen::VectorXd missed_masses(const Solid& solid) {
  return sampled(
      solid, solid.mesh.cells, 0, [&](int c) { return &*solid.material(c).density; },
      missed_integral);
}

MissedLoads missed_loads(const Solid& solid, const SurfaceMap& surface, double time) {
  const Mesh& mesh = solid.mesh;
  const auto& structure = solid.structure;
  MissedLoads missed{Eigen::VectorXd::Zero(mesh.cells.size()),
                     Eigen::VectorXd::Zero(mesh.cells.size())};
  if (structure.gravity)
    missed.forces = (*structure.gravity)(solid.inputs, {.t = time}).norm() * missed_masses(solid);
  for (const auto& load : structure.loads) {
    const Cells faces = load.cells(mesh, solid.inputs);
    const auto shares = cut_shares(load.where, solid);
    CellValues values;
    // A total force is not lost, but only shifted.
    const double spread =
        load.force && faces[0].element.dimension == 2
            ? (*load.force)(solid.inputs, {.t = time}).norm() / measure_of(faces, mesh.points) / 2
            : 0;
    for (int f = 0; f < shares.size(); ++f) {
      if (shares[f] == 0) continue;
      values.map(mesh.surface[f], mesh.points);
      const double pressure =
          load.pressure ? solid.at_points(*load.pressure, values, time).cwiseAbs().mean() : 0;
      missed.forces[surface.cell_of(f)] += shares[f] * values.weights().sum() * (pressure + spread);
    }
    if (!load.pressure || !load.pressure->uses_any("xyz")) continue;
    const auto forces = sampled(
        solid, faces, time, [&](int) { return &*load.pressure; }, missed_integral);
    for (int i = 0; i < faces.size(); ++i)
      if (const int f = surface.find(faces[i]); f >= 0)
        missed.forces[surface.cell_of(f)] += forces[i];
  }
  if (solid.temperature)
    missed.energies = sampled(
        solid, mesh.cells, 0, [&](int) { return &*solid.temperature; },
        [&](int c, FineSampling::Means means, double volume) {
          const auto& material = solid.material(c);
          const auto place = locals_at(centre_of(mesh.cells[c], mesh.points));
          const double strain = (*material.thermal_expansion)(solid.inputs, place) * means.missed;
          return 3 * material.youngs_modulus(solid.inputs, place) * strain * strain * volume;
        });
  return missed;
}

}  // namespace fieldcast::fem
