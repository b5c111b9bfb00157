#pragma once

#include "fem/algebra/petsc.hpp"
#include "fem/heat/body.hpp"

namespace fieldcast::fem::heat {

/// Solves with a distributed matrix whose values keep changing. By default it starts with ILU, and
/// moves to multigrid or a direct solver when that is slow or fails. A preconditioner is rebuilt
/// only when the extra iterations of reusing it exceed the cost of a rebuild. Its calls are
/// collective.
class LinearSolver {
 public:
  struct Options {
    bool symmetric = false;
    bool many_solves = false;
    SolverOptions solver;
  };

  /// The entries are in global numbers. Repeats add up, and negative ones are ignored.
  LinearSolver(const MeshedBody& body, std::vector<PetscInt> rows, std::vector<PetscInt> columns,
               Options options);

  [[nodiscard]] Mat matrix() const { return matrix_; }
  void set_values(std::span<const double> values);
  /// Overwrites the right-hand side. Throws WorkError if the matrix is singular.
  void solve(std::span<double> values, double tolerance);

 private:
  enum class Method { incomplete, multigrid, direct };

  void use(Method method);
  [[nodiscard]] int iteration_limit() const;

  const Subdomain& subdomain_;
  Options options_;
  OwnedMat matrix_;
  OwnedVec right_;
  OwnedVec solution_;
  OwnedKsp ksp_;
  Method method_ = Method::incomplete;
  Method fallback_ = Method::multigrid;  ///< For when the incomplete factorisation is too weak.
  bool built_ = false;
  bool stale_ = false;
  double fresh_pace_ = 0;  ///< Iterations per digit with a new preconditioner.
  double wasted_ = 0;
  double usual_iterations_ = 0;  ///< A running mean.
};

/// Throws InputError if PETSc has not read one of the study's `petsc_options`. Call it after a
/// solve, since PETSc reads many options only then. Collective.
void refuse_unused_options(const Description& description, const Communicator& ranks);

}  // namespace fieldcast::fem::heat
