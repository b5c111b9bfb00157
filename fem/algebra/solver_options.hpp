#pragma once

#include <string>
#include <vector>

namespace fieldcast::fem {

struct SolverOptions {
  enum class Method { automatic, direct, multigrid };
  inline static const std::vector<std::string> method_names{"automatic", "direct", "multigrid"};
  Method method = Method::automatic;
  /// Relative: of a displacement in the energy norm, or of an eigenvalue.
  double tolerance = 1e-8;
  std::string petsc_options;
  bool share = true;  ///< Whether the points of a campaign share their work.
};

}  // namespace fieldcast::fem
