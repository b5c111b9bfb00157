#pragma once

#include "core/model.hpp"
#include "fem/heat/mesh_error.hpp"
#include "fem/mesh/adaptation.hpp"

namespace fieldcast::fem::heat {

/// Estimates the errors of a study's gauges. Its calls are collective, and throw what a run may.
struct Estimator {
  /// What the runs that check a problem's mesh and time steps found.
  struct Findings {
    RunHistory longer;  ///< See run_in_longer_steps().
    MeshError mesh;
  };

  /// Solves on the nested mesh too. `time_level` is the Fidelity::time of the run to be judged.
  /// A steady problem is not solved again if its `history` is given.
  [[nodiscard]] Findings examine(const Problem& problem, int time_level,
                                 const RunHistory* history) const;
  /// The bands of a run of `problem` that has ended.
  [[nodiscard]] std::vector<Band> bands(const Problem& problem, const RunHistory& history,
                                        const Findings& findings) const;
  /// The mesh's part of the bands, and where it arises. The findings must be made with no history.
  [[nodiscard]] ErrorEstimates estimates(const Problem& problem, const Findings& findings) const;

  /// The bands from the same problem on coarser meshes, the coarsest last. That is far cheaper, but
  /// less sharp, and blind to whatever all the meshes miss alike.
  [[nodiscard]] std::vector<Band> bands_from_levels(
      const Problem& problem, const RunHistory& history, int time_level,
      std::span<const std::unique_ptr<Problem>> coarser) const;

  std::span<const Gauge> gauges;
  double temperature;  ///< One that the body is likely to have somewhere.
  double tolerance;    ///< As a share of each gauge's natural scale.
};

}  // namespace fieldcast::fem::heat
