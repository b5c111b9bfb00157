#include "fem/solid/errors/unresolved.hpp"

#include <algorithm>

#include "fem/mesh/fine_sampling.hpp"

namespace fieldcast::fem {
namespace {

/// For each of `cells`, what is missed of `formula_of(cell)` as a share of its integral over all.
Eigen::VectorXd missed_shares(const Solid& solid, const Cells& cells, const auto& formula_of,
                              double time = 0) {
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(cells.size());
  bool varies = false;
  for (int c = 0; c < cells.size() && !varies; ++c) varies = formula_of(c).uses_any("xyz");
  if (!varies) return missed;

  FineSampling sample(cells.size(), solid.mesh.points, solid.inputs);
  CellValues values;
  double whole = 0;
  for (int c = 0; c < cells.size(); ++c) {
    values.map(cells[c], solid.mesh.points);
    const auto means = sample(formula_of(c), cells[c], time);
    missed[c] = means.missed * values.weights().sum();
    whole += means.size * values.weights().sum();
  }
  return whole > 0 ? missed / whole : missed;
}

}  // namespace

Eigen::VectorXd missed_stiffness(const Solid& solid) {
  const Cells& cells = solid.mesh.cells;
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(cells.size());
  FineSampling sample(cells.size(), solid.mesh.points, solid.inputs);
  for (int c = 0; c < cells.size(); ++c) {
    const auto& modulus = solid.material(c).youngs_modulus;
    if (!modulus.uses_any("xyz")) continue;
    const auto means = sample(modulus, cells[c]);
    missed[c] = means.missed / means.size;
  }
  return missed;
}

Eigen::VectorXd missed_mass(const Solid& solid) {
  return missed_shares(solid, solid.mesh.cells,
                       [&](int c) -> const Expression& { return *solid.material(c).density; });
}

Eigen::VectorXd missed_loads(const Solid& solid, const SurfaceMap& surface, double time) {
  const auto& structure = solid.structure;
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(solid.mesh.cells.size());
  if (structure.gravity) missed += missed_mass(solid);
  if (structure.temperature)
    missed += missed_shares(solid, solid.mesh.cells,
                            [&](int) -> const Expression& { return *structure.temperature; });
  for (const auto& load : structure.loads) {
    if (!load.pressure || !load.pressure->uses_any("xyz")) continue;
    const Cells faces = load.cells(solid.mesh, solid.inputs);
    const auto shares = missed_shares(
        solid, faces, [&](int) -> const Expression& { return *load.pressure; }, time);
    for (int i = 0; i < faces.size(); ++i)
      if (const int f = surface.find(faces[i]); f >= 0) missed[surface.cell_of(f)] += shares[i];
  }
  return missed;
}

}  // namespace fieldcast::fem
