#pragma once

#include <Eigen/Core>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace fieldcast::fem {

/// The inner products of the reference modes with the modes at another parameter point. They use
/// that point's mass matrix, by which its own modes are normalised.
struct ModeCorrelation {
  Eigen::VectorXd reference_eigenvalues;
  Eigen::VectorXd eigenvalues;
  Eigen::MatrixXd among_reference;  ///< Reference shapes with each other.
  Eigen::MatrixXd across;           ///< A row for each reference shape, a column for each mode.
};

struct TrackedModes {
  std::vector<int> modes;   ///< The current index of each wanted mode, from zero.
  std::optional<int> lost;  ///< A reference mode that has no match.
  bool beyond = false;      ///< Whether higher modes than were given could change the answer.
  bool loosely = false;     ///< Whether close modes were tracked as a cluster, by frequency.
  bool doubtful = false;    ///< Whether a small change of shape could change a match.
};

/// Matches each `wanted` reference mode to a distinct current mode, using ModeTracker.
[[nodiscard]] TrackedModes track_modes(const ModeCorrelation& correlation,
                                       std::span<const int> wanted);

/// Tracks the `wanted` modes among `count`, and then among more of those that are `there`, until
/// the result is certain. `find(count)` computes that many modes, and returns their correlation
/// with the reference. Throws WorkError if a mode is lost.
[[nodiscard]] TrackedModes find_tracked_modes(std::span<const int> wanted, int count, int there,
                                              std::vector<std::string>& notes,
                                              const std::function<ModeCorrelation(int)>& find);

/// The combination of mode `match` and its repeated modes that is nearest to reference `mode`.
[[nodiscard]] Eigen::VectorXd continuation(const ModeCorrelation& correlation, int mode, int match);

}  // namespace fieldcast::fem
