#include "fem/solid/modes/modal_basis.hpp"

#include "fem/algebra/basis.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::fem {

Modes modes_beyond(System& system, double hertz) {
  constexpr int most = 500;
  const int available = system.solid().elastic_modes();
  Modes modes;
  for (int count = 8;;) {
    // With a factorisation, a new Lanczos run is quicker than refining the known modes.
    modes = system.modes(std::min(count, available),
                         system.solver().exact() ? Vectors() : modes.shapes);
    if (modes.eigenvalues.size() == 0)
      throw WorkError("the structure has no mass that can vibrate. Add a density.");
    const double highest = hertz_of(modes.eigenvalues.maxCoeff());
    if (count >= available || modes.eigenvalues.size() < count || highest > hertz) return modes;
    if (count == most)
      throw WorkError(
          "the structure has over {} modes below {:g} Hz, near the frequencies of the loads. Lower "
          "model.band.",
          most, hertz);
    count = std::min(most, static_cast<int>(count * std::clamp(hertz / highest, 1.5, 4.0)));
  }
}

ModalBasis complete_modes(System& system, const Modes& modes, const Vectors& loads, int rounds) {
  const auto& solid = system.solid();
  const auto& partition = solid.partition;
  const auto count = modes.shapes.cols();
  const auto rigid = system.free_motions().cols();
  const auto& mass = system.matrices().mass();
  // A residual vector may be a very small part of its deflection, and still matter at a sensor.
  constexpr double drop_tolerance = 1e-16;
  Basis space(mass, partition, modes.shapes);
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
      combine(rigid_momenta, -inner_products(rigid_shapes, forces, partition), forces, 1);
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
  const auto ritz = spectrum_of(Eigen::MatrixXd(inner_products(elastic, restoring, partition)));
  ModalBasis basis{Eigen::VectorXd::Zero(space.size()), space.vectors(), static_cast<int>(rigid),
                   static_cast<int>(count)};
  basis.eigenvalues.tail(elastic.cols()) = ritz.values;
  basis.shapes.leftCols(rigid) = rigid_shapes;
  combine(elastic, Vectors(ritz.vectors), basis.shapes.rightCols(elastic.cols()));
  return basis;
}

}  // namespace fieldcast::fem
