#include "fem/solid/mechanism.hpp"

#include "fem/algebra/multigrid.hpp"
#include "fem/solid/assembly.hpp"

namespace fieldcast::fem {

// A mechanism moves the solid parts rigidly, so the coarse space holds it. Inverse iteration with a
// tiny shift finds it.
void refuse_mechanism(const Solid& solid) {
  constexpr double shift = 1e-13;
  const auto space = coarse_space_of(solid);
  const auto coarse = solid.partition.of_subset(space.nodes);
  BlockMatrix rows = project(Matrices(solid, {}).stiffness(), space.prolongation, coarse);

  const Vectors is_free = solid.unknowns.free_components();
  Eigen::VectorXd scales(3 * coarse.owned());
  for (int row = 0; row < coarse.owned(); ++row) {
    Block& diagonal = rows.blocks[rows.position(row, coarse.first() + row)];
    scales.segment<3>(3 * row) =
        diagonal.trace() * is_free.block<3, 1>(3 * space.nodes[coarse.first() + row], 0);
    diagonal.diagonal() += shift * scales.segment<3>(3 * row);
  }
  const auto pins = choose_pins(space.rigid_motions * solid.loose_motions, coarse);
  const auto inverse = coarse_cholesky({rows, coarse, pins});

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
