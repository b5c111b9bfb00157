#include "rom/modal/basis.hpp"

#include "fem/algebra/dense.hpp"
#include "fem/algebra/spectrum.hpp"

namespace fieldcast::rom {
namespace {

using fem::Vectors;

/// Shapes of unit mass, at right angles to each other through the mass matrix.
class MassFrame {
 public:
  MassFrame(const fem::System& system, const Vectors& orthonormal)
      : shapes(orthonormal), mass_(system.matrices().mass()), partition_(system.solid().partition) {
    mass_.multiply(shapes, momenta);
  }

  /// Adds what is new in `shape`, unless that is only rounding.
  void add(Vectors shape) {
    Vectors momentum;
    mass_.multiply(shape, momentum);
    const double before = fem::inner_products(shape, momentum, partition_)(0, 0);
    for (int pass = 0; pass < 2; ++pass)
      fem::combine(shapes, -fem::inner_products(momenta, shape, partition_), shape, 1);
    mass_.multiply(shape, momentum);
    const double after = fem::inner_products(shape, momentum, partition_)(0, 0);
    if (!(after > 1e-16 * before)) return;
    append(shapes, shape / std::sqrt(after));
    append(momenta, momentum / std::sqrt(after));
  }

  Vectors shapes;
  Vectors momenta;

 private:
  static void append(Vectors& to, const Vectors& column) {
    to.conservativeResize(Eigen::NoChange, to.cols() + 1);
    to.rightCols(1) = column;
  }

  const fem::Mass& mass_;
  const fem::Partition& partition_;
};

}  // namespace

ModalBasis complete_modes(fem::System& system, const fem::Modes& modes, const Vectors& loads,
                          int rounds) {
  const auto& solid = system.solid();
  const auto& partition = solid.partition;
  const auto count = modes.shapes.cols();
  const auto rigid = system.free_motions().cols();
  MassFrame frame(system, modes.shapes);
  for (int i = 0; i < rigid; ++i) frame.add(system.free_motions().col(i));
  const Vectors rigid_shapes = frame.shapes.rightCols(rigid);
  const Vectors rigid_momenta = frame.momenta.rightCols(rigid);

  Vectors forces = loads;
  for (int round = 0; round < rounds && forces.cols() > 0; ++round) {
    const auto known = frame.shapes.cols();
    // A free body is held by its own inertia. That may leave nothing to deform it.
    const auto whole = partition.sum(forces.colwise().squaredNorm());
    if (rigid > 0)
      fem::combine(rigid_momenta, -fem::inner_products(rigid_shapes, forces, partition), forces, 1);
    const auto left = partition.sum(forces.colwise().squaredNorm());
    for (int j = 0; j < forces.cols(); ++j)
      if (left[j] <= 1e-16 * whole[j]) forces.col(j).setZero();
    const Vectors deflections =
        system.solver().solve_each(forces, solid.structure.solver.tolerance);
    for (int j = 0; j < forces.cols() && frame.shapes.cols() < solid.unknowns.count(); ++j)
      frame.add(deflections.col(j));
    forces = frame.momenta.rightCols(frame.shapes.cols() - known);
  }

  Vectors elastic(frame.shapes.rows(), frame.shapes.cols() - rigid);
  elastic << modes.shapes, frame.shapes.rightCols(elastic.cols() - count);
  Vectors restoring;
  system.matrices().stiffness().multiply(elastic, restoring);
  const auto ritz =
      fem::spectrum_of(Eigen::MatrixXd(fem::inner_products(elastic, restoring, partition)));
  ModalBasis basis{Eigen::VectorXd::Zero(frame.shapes.cols()), std::move(frame.shapes),
                   static_cast<int>(rigid), static_cast<int>(count)};
  basis.eigenvalues.tail(elastic.cols()) = ritz.values;
  basis.shapes.leftCols(rigid) = rigid_shapes;
  fem::combine(elastic, Vectors(ritz.vectors), basis.shapes.rightCols(elastic.cols()));
  return basis;
}

}  // namespace fieldcast::rom
