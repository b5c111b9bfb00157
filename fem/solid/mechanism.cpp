#include "fem/solid/mechanism.hpp"

#include "fem/algebra/multigrid.hpp"
#include "fem/solid/assembly.hpp"

namespace fieldcast::fem {

// A mechanism moves each solid part rigidly, so it lies in the coarse space. Inverse iteration with
// a tiny shift finds it.
void refuse_mechanism(const Solid& solid) {
  constexpr double shift = 1e-13;
  const auto space = coarse_space_of(solid);
  const auto coarse = solid.partition.of_subset(space.nodes);
  BlockMatrix rows = project(Matrices(solid, {}).stiffness(), space.prolongation, coarse);

  const auto diagonal = [&](int row) -> Block& {
    return rows.blocks[rows.position(row, coarse.first() + row)];
  };
  // A joint has no stiffness at all if it is fixed along its rods, so its scale needs a floor.
  double largest = 0;
  for (int row = 0; row < coarse.owned(); ++row) largest = std::max(largest, diagonal(row).trace());
  largest = coarse.max(largest);
  const double least_scale = largest > 0 ? 1e-9 * largest : 1;

  const Vectors is_free = solid.unknowns.free_components();
  Eigen::VectorXd scales(3 * coarse.owned());
  for (int row = 0; row < coarse.owned(); ++row) {
    scales.segment<3>(3 * row) = std::max(diagonal(row).trace(), least_scale) *
                                 is_free.block<3, 1>(3 * space.nodes[coarse.first() + row], 0);
    diagonal(row).diagonal() += shift * scales.segment<3>(3 * row);
  }
  // A pin across a free truss's plane has only the shift on its diagonal, so doubling is too weak.
  for (const int pin : choose_pins(space.rigid_motions * solid.unsupported_motions, coarse))
    if (const int dof = pin - 3 * coarse.first(); coarse.owns(pin / 3))
      diagonal(dof / 3)(dof % 3, dof % 3) += scales[dof];
  const auto inverse = coarse_cholesky({rows, coarse});

  Vectors motion = coarse.noise(1);
  double growth = 0;
  for (int step = 0; step < 4; ++step) {
    motion /= std::sqrt(coarse.sum(scales.dot(motion.col(0).cwiseAbs2())));
    const Vectors loads = scales.asDiagonal() * motion;
    inverse->apply(loads, motion);
    growth = coarse.sum(loads.col(0).dot(motion.col(0)));
  }
  if (growth * shift < 0.5) return;

  const int component = choose_pins(motion, coarse)[0];
  const int node = solid.unknowns.node_of(space.nodes[component / 3]);
  throw InputError(solid.structure.section.place(),
                   "the structure is a mechanism: {} without straining anything. Add rods or "
                   "supports that stop it. "
                   "A rod must be straight, and a plane truss needs supports across its plane.",
                   node < 0 ? "a rigid surface can move"
                            : fmt::format("the point {} can move, mostly along {},",
                                          to_text(solid.mesh.points[node]), "xyz"[component % 3]));
}

}  // namespace fieldcast::fem
