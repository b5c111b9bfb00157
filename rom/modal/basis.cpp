#include "rom/modal/basis.hpp"

#include "fem/algebra/basis.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::rom {

using fem::Vectors;

ModalBasis complete_modes(fem::System& system, const fem::Modes& modes, const Vectors& loads,
                          int rounds) {
  const auto& solid = system.solid();
  const auto& partition = solid.partition;
  const auto count = modes.shapes.cols();
  const auto rigid = system.free_motions().cols();
  const auto& mass = system.matrices().mass();
  // A residual vector may be a very small part of its deflection, and still matter at a sensor.
  constexpr double drop_tolerance = 1e-16;
  fem::Basis space(mass, partition, modes.shapes);
  for (int i = 0; i < rigid; ++i) space.extend(system.free_motions().col(i), drop_tolerance);
  const Vectors rigid_shapes = space.vectors().rightCols(rigid);
  Vectors rigid_momenta;
  if (rigid > 0) mass.multiply(rigid_shapes, rigid_momenta);

  Vectors forces = loads;
  for (int round = 0; round < rounds && forces.cols() > 0; ++round) {
    const auto known = space.size();
    // Inertia relief. A load that only accelerates the body leaves nothing but rounding error.
    const auto whole = partition.sum(forces.colwise().squaredNorm());
    if (rigid > 0)
      fem::combine(rigid_momenta, -fem::inner_products(rigid_shapes, forces, partition), forces, 1);
    const auto left = partition.sum(forces.colwise().squaredNorm());
    for (int j = 0; j < forces.cols(); ++j)
      if (left[j] <= 1e-16 * whole[j]) forces.col(j).setZero();
    const Vectors deflections =
        system.solver().solve_each(forces, solid.structure.solver.tolerance);
    for (int j = 0; j < forces.cols() && space.size() < solid.unknowns.count(); ++j)
      space.extend(deflections.col(j), drop_tolerance);
    if (space.size() == known || round + 1 == rounds) break;
    mass.multiply(space.vectors().rightCols(space.size() - known), forces);
  }

  Vectors elastic(space.vectors().rows(), space.size() - rigid);
  elastic << modes.shapes, space.vectors().rightCols(elastic.cols() - count);
  Vectors restoring;
  system.matrices().stiffness().multiply(elastic, restoring);
  const auto ritz =
      fem::spectrum_of(Eigen::MatrixXd(fem::inner_products(elastic, restoring, partition)));
  ModalBasis basis{Eigen::VectorXd::Zero(space.size()), space.vectors(), static_cast<int>(rigid),
                   static_cast<int>(count)};
  basis.eigenvalues.tail(elastic.cols()) = ritz.values;
  basis.shapes.leftCols(rigid) = rigid_shapes;
  fem::combine(elastic, Vectors(ritz.vectors), basis.shapes.rightCols(elastic.cols()));
  return basis;
}

}  // namespace fieldcast::rom
