#include "fem/solid/system.hpp"

#include "fem/algebra/dense.hpp"
#include "fem/algebra/lanczos.hpp"
#include "fem/algebra/spectrum.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {

System::System(const Solid& solid, const Needs& needs)
    : solid_(solid),
      repeats_(needs.repeats),
      rigid_motions_(solid.rigid_motions()),
      free_motions_(rigid_motions_.lazyProduct(solid.free_motions)) {
  const bool solves = needs.prestress && needs.state == nullptr;
  const Vectors moved = solves ? equilibrium(solid, space()) : Vectors();
  matrices_.emplace(
      solid, Matrices::Wanted{.mass = needs.mass, .prestress = solves ? &moved : needs.state});
}

const CoarseSpace& System::space() {
  return space_ ? *space_ : space_.emplace(coarse_space_of(solid_));
}

Solver& System::solver() {
  if (!solver_)
    solver_.emplace(matrices_->stiffness(), space(), solid_.free_motions, solid_.structure.solver,
                    repeats_);
  return *solver_;
}

int System::massive_modes(int enough) const {
  const auto& mass = matrices_->mass();
  const auto rigid = static_cast<int>(free_motions_.cols());
  // A block of masses has a rank of at least a sixth of its positive diagonal entries.
  const double entries =
      solid_.partition.sum(static_cast<double>((mass.diagonal().array() > 0).count()));
  if (entries > 6.0 * (enough + rigid)) return std::min(enough, solid_.elastic_modes());
  const Vectors trials = solid_.partition.noise(enough + rigid + 8);
  Vectors momenta;
  mass.multiply(trials, momenta);
  const Eigen::VectorXd sizes =
      spectrum_of(inner_products(trials, momenta, solid_.partition)).values;
  return std::min(enough,
                  static_cast<int>((sizes.array() > 1e-12 * sizes.maxCoeff()).count()) - rigid);
}

Modes System::modes(int count, const Vectors& guess, double tolerance) {
  const auto& mass = matrices_->mass();
  tolerance = std::max(tolerance, solid_.structure.solver.tolerance);
  if (solid_.structure.solver.petsc)
    return slepc_modes(solver(), mass, free_motions_, count, tolerance);
  Vectors start = guess;
  if (start.cols() == 0 && solver().exact() && solid_.partition.count() > 50 * count) {
    auto found = lanczos_modes(solver(), mass, free_motions_, count, tolerance);
    if (found.converged) return std::move(found.modes);
    start = std::move(found.modes.shapes);
  } else if (start.cols() == 0) {
    start = coarse_modes(solver(), mass, solid_.free_motions, count);
  }
  return lowest_modes(solver(), mass, free_motions_, count, start, tolerance);
}

}  // namespace fieldcast::fem
