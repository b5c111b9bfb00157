#pragma once

#include <string>
#include <vector>

#include "core/section.hpp"

namespace fieldcast::fem {

/// A study's `[model.solver]`.
struct SolverOptions {
  enum class Method { automatic, direct, multigrid };
  inline static const std::vector<std::string> method_names{"automatic", "direct", "multigrid"};

  Method method = Method::automatic;
  std::string petsc_options;

  bool petsc = false;  ///< Whether PETSc and SLEPc take the place of the built-in solvers.

  // The rest is for structures alone.
  /// The relative error allowed in a displacement's energy norm, or in an eigenvalue.
  double tolerance = 1e-8;
  bool share = true;  ///< Whether the points of a campaign share a reduced basis.
};

/// Reads `method` and `petsc_options`, which every field model takes.
[[nodiscard]] SolverOptions read_solver_options(const Section& model);

/// Also reads a structure's `tolerance`, `share` and `backend`.
[[nodiscard]] SolverOptions read_structural_solver_options(const Section& model);

}  // namespace fieldcast::fem
