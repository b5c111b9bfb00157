#pragma once

#include "fem/heat/comparison.hpp"
#include "fem/heat/run_history.hpp"

namespace fieldcast::fem::heat {

/// The error that a mesh leaves in each monitor.
struct MeshError {
  struct Snapshot {
    double time;
    std::vector<float> roughness;  ///< See Comparison. Kept only if asked for.
  };
  struct OutputError {
    double half_width = 0;
    double scale = 0;                           ///< The natural size of the monitor's value.
    std::size_t level = 0;                      ///< The snapshot with the largest error.
    std::vector<std::pair<int, double>> cells;  ///< Observation::cells at that snapshot.
  };

  std::vector<Snapshot> levels;
  std::vector<OutputError> readings;
  double span = 0;  ///< The range of temperatures in the problem.
};

/// Solves the problem again on its nested mesh, and compares. A transient is solved on both meshes,
/// in a few of the steps of `history`. `temperature` is as for the MeshedBody. Collective. Throws
/// what a run may throw.
[[nodiscard]] MeshError estimate_mesh_error(const Problem& problem,
                                            std::span<const Monitor> monitors,
                                            const RunHistory& history, double temperature,
                                            bool keep_roughness);

}  // namespace fieldcast::fem::heat
