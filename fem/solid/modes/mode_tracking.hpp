#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

namespace fieldcast::fem {

/// How the modes of the reference point show among those of another point. The products are
/// weighted by the mass at that point, in which its own modes have unit size.
struct Resemblance {
  Eigen::VectorXd reference_eigenvalues;
  Eigen::VectorXd eigenvalues;
  Eigen::MatrixXd among_reference;  ///< Reference shapes with each other.
  Eigen::MatrixXd across;           ///< A row for each reference shape, a column for each mode.
};

struct Followed {
  std::vector<int> modes;   ///< For each reference mode asked for, its rank now, from zero.
  std::optional<int> lost;  ///< A reference mode that no mode clearly continues.
  bool beyond = false;      ///< Whether the lost one may be among higher modes than were given.
  bool loosely = false;     ///< Whether close modes had to be followed together, in their order.
};

/// Follows the `wanted` reference modes by shape. Those of equal frequency have no shapes of their
/// own, so they are followed as one subspace, within which they keep their order.
[[nodiscard]] Followed follow_modes(const Resemblance& resemblance, std::span<const int> wanted);

/// The mixture of a reference mode's `heir` and its equals that is most like that mode.
[[nodiscard]] Eigen::VectorXd continuation(const Resemblance& resemblance, int mode, int heir);

}  // namespace fieldcast::fem
