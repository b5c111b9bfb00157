#pragma once

#include "core/model.hpp"
#include "fem/heat/mesh_error.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem::heat {

/// Estimates the errors of a study's monitors. Its calls are collective, and throw what a run may.
struct OutputErrorEstimator {
  /// The results of the runs that check the mesh and the time steps.
  struct CheckRuns {
    RunHistory longer;  ///< See run_in_longer_steps().
    MeshError mesh;
  };

  /// Solves on the nested mesh too. `time_level` is the Fidelity::time of the run to be judged.
  /// A steady problem is not solved again if its `history` is given.
  [[nodiscard]] CheckRuns examine(const Problem& problem, int time_level,
                                  const RunHistory* history) const;
  /// The error bands of a finished run of `problem`.
  [[nodiscard]] std::vector<Band> bands(const Problem& problem, const RunHistory& history,
                                        const CheckRuns& findings) const;
  /// The mesh error and its cell indicators. `findings` must come from examine() without a history.
  [[nodiscard]] ErrorEstimates estimates(const Problem& problem, const CheckRuns& findings) const;

  /// Error bands from the same problem on other meshes, the coarsest last. This is far cheaper than
  /// the nested mesh, but less sharp, and misses features that no mesh resolves.
  [[nodiscard]] std::vector<Band> bands_from_levels(
      const Problem& problem, const RunHistory& history, int time_level,
      std::span<const std::unique_ptr<Problem>> coarser) const;

  std::span<const Monitor> monitors;
  double temperature;  ///< A typical temperature of the body.
  double tolerance;    ///< Relative to each monitor's scale; see Scales.
};

}  // namespace fieldcast::fem::heat
