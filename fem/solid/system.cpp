#include "fem/solid/system.hpp"

#include "fem/algebra/few_masses.hpp"
#include "fem/algebra/lanczos.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {

System::System(const Solid& solid, const Needs& needs)
    : solid_(solid),
      needs_(needs),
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
                    needs_.repeats, needs_.most_exact);
  return *solver_;
}

Modes System::modes(int count, const Vectors& guess, double tolerance) {
  const auto& mass = matrices_->mass();
  tolerance = std::max(tolerance, solid_.structure.solver.tolerance);
  const bool may_be_singular = solid_.structure.from_deck || solid_.structure.lumped_mass;
  if (auto few = may_be_singular ? modes_of_few_masses(solver(), mass, free_motions_, count)
                                 : std::nullopt)
    return std::move(*few);
  if (solid_.structure.solver.petsc)
    return slepc_modes(solver(), mass, free_motions_, count, tolerance);
  Vectors start = guess;
  if ((solver().exact() || solver().rounded()) &&
      (may_be_singular || (start.cols() == 0 && solid_.partition.count() > 50 * count))) {
    auto found = lanczos_modes(solver(), mass, free_motions_, count, tolerance);
    if (found.converged &&
        (solver().exact() || are_accurate(found.modes, solver(), mass, tolerance)))
      return std::move(found.modes);
    start = std::move(found.modes.shapes);
  } else if (start.cols() == 0) {
    start = coarse_modes(solver(), mass, solid_.free_motions, count);
  }
  return lowest_modes(solver(), mass, free_motions_, count, start, tolerance);
}

}  // namespace fieldcast::fem
