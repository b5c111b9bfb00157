#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

namespace fieldcast::fem {

/// How the modes of the reference point show among those of another point. The products are
/// weighted by the mass at that point, in which its own modes have unit size.
struct ModeCorrelation {
  Eigen::VectorXd reference_eigenvalues;
  Eigen::VectorXd eigenvalues;
  Eigen::MatrixXd among_reference;  ///< Reference shapes with each other.
  Eigen::MatrixXd across;           ///< A row for each reference shape, a column for each mode.
};

struct Followed {
  std::vector<int> modes;   ///< For each reference mode asked for, its rank now, from zero.
  std::optional<int> lost;  ///< One whose heir is not among the modes given.
  bool beyond = false;      ///< Whether higher modes than were given could change the answer.
  bool loosely = false;     ///< Whether close modes had to be followed together, in their order.
  bool doubtful = false;    ///< Whether slightly other shapes would give another frequency.
};

/// Gives each of the `wanted` reference modes an heir of its own, as ModeTracker does.
[[nodiscard]] Followed follow_modes(const ModeCorrelation& correlation,
                                    std::span<const int> wanted);

/// The mixture of a reference mode's `heir` and its equals that is most like that mode.
[[nodiscard]] Eigen::VectorXd continuation(const ModeCorrelation& correlation, int mode, int heir);

}  // namespace fieldcast::fem
