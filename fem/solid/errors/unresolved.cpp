#include "fem/solid/errors/unresolved.hpp"

#include <algorithm>

#include "fem/mesh/fine_sampling.hpp"

namespace fieldcast::fem {
namespace {

/// Samples `formula_of(cell)` finely in each cell, and returns `worth(cell, means, measure)`. The
/// result is zero where the formula does not depend on position.
Eigen::VectorXd sampled(const Solid& solid, const Cells& cells, double time, const auto& formula_of,
                        const auto& worth) {
  Eigen::VectorXd result = Eigen::VectorXd::Zero(cells.size());
  FineSampling sample(cells.size(), solid.mesh.points, solid.inputs);
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    const Expression* formula = formula_of(c);
    if (!formula->uses_any("xyz")) continue;
    values.map(cells[c], solid.mesh.points);
    if (&cells == &solid.mesh.cells) values.scale_weights(solid.section_size(c));
    result[c] = worth(c, sample(*formula, cells[c], time), values.weights().sum());
  }
  return result;
}

double missed_integral(int /*cell*/, FineSampling::Means means, double measure) {
  return means.missed * measure;
}

/// For each cut surface face, the quadrature error in a pressure's resultant.
Eigen::VectorXd missed_on_parts(const Load& load, const Solid& solid, const SurfaceMap& surface,
                                double time) {
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(solid.mesh.surface.size());
  CellValues values;
  for (const auto sampling : {Sampling::usual, Sampling::fine}) {
    const Cells faces = load.where.faces(solid.mesh, solid.inputs, sampling);
    for (int i = 0; i < faces.size(); ++i) {
      if (!faces[i].element.is_part()) continue;
      values.map(faces[i], solid.mesh.points);
      missed[surface.find(faces[i])] +=
          (sampling == Sampling::fine ? 1 : -1) *
          values.weights().dot(solid.at_points(*load.pressure, values, time));
    }
  }
  return missed.cwiseAbs();
}

}  // namespace

Eigen::VectorXd cut_shares(const Selection& selection, const Solid& solid,
                           const SurfaceMap& surface) {
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(solid.mesh.surface.size());
  const Cells faces = selection.faces_beyond_nodes(solid.mesh, solid.inputs);
  for (int i = 0; i < faces.size(); ++i) shares[surface.find(faces[i])] = faces[i].element.share;
  // A sliver is only the margin that a condition leaves around a line or a plane.
  return (shares.array() > 0.05).select(shares, 0);
}

Eigen::VectorXd missed_stiffness(const Solid& solid, const SurfaceMap& surface) {
  Eigen::VectorXd missed = sampled(
      solid, solid.mesh.cells, 0, [&](int c) { return &solid.material(c).youngs_modulus; },
      [](int, FineSampling::Means means, double) { return means.missed / means.size; });
  const auto add = [&](const Selection& selection) {
    const auto shares = cut_shares(selection, solid, surface);
    for (int f = 0; f < shares.size(); ++f) missed[surface.cell_of(f)] += shares[f] / 2;
  };
  for (const auto& support : solid.structure.supports) add(support.where);
  for (const auto& attachment : solid.structure.attachments)
    if (attachment.rigid()) add(attachment.on());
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
    if (!load.pressure || !load.pressure->uses_any("xyz")) continue;
    const Cells faces = load.cells(mesh, solid.inputs);
    const Expression none;
    const auto forces = sampled(
        solid, faces, time,
        [&](int i) { return faces[i].element.is_part() ? &none : &*load.pressure; },
        missed_integral);
    const auto on_parts = missed_on_parts(load, solid, surface, time);
    for (int i = 0; i < faces.size(); ++i)
      if (const int f = surface.find(faces[i]); f >= 0)
        missed.forces[surface.cell_of(f)] += forces[i] + on_parts[f];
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
