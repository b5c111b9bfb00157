#pragma once

#include "fem/algebra/eigensolver.hpp"
#include "fem/solid/assembly.hpp"

namespace fieldcast::fem {

/// A solid's matrices, and the means to solve with them. All calls are collective.
class System {
 public:
  struct Needs {
    bool mass = true;
    bool prestress = false;  ///< Whether the loads at time zero change the stiffness.
    int repeats = 1;         ///< The expected number of solves.
    const Vectors* state =
        nullptr;  ///< The nodal displacements under those loads, if they are known.
    double most_exact = HUGE_VAL;  ///< The most entries of a factor that is not rounded.
  };
  /// `solid` must outlive this.
  System(const Solid& solid, const Needs& needs);

  [[nodiscard]] const Solid& solid() const { return solid_; }
  [[nodiscard]] const Matrices& matrices() const { return *matrices_; }
  /// This rank's share of the six rigid motions, and of those that nothing resists.
  [[nodiscard]] const Vectors& rigid_motions() const { return rigid_motions_; }
  [[nodiscard]] const Vectors& free_motions() const { return free_motions_; }

  [[nodiscard]] Solver& solver();

  /// The lowest elastic modes. `guess` holds this rank's rows of approximate ones, if any. The
  /// looser of `tolerance` and the solver's tolerance applies. Lumped masses may give fewer than
  /// `count`.
  [[nodiscard]] Modes modes(int count, const Vectors& guess, double tolerance = 0);

 private:
  [[nodiscard]] const CoarseSpace& space();

  const Solid& solid_;
  Needs needs_;
  Vectors rigid_motions_;
  Vectors free_motions_;
  std::optional<CoarseSpace> space_;
  std::optional<Matrices> matrices_;
  std::optional<Solver> solver_;
};

}  // namespace fieldcast::fem
