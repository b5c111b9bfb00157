#pragma once

#include "fem/solid/quantities.hpp"
#include "fem/solid/response/statistic.hpp"

/// Reads quantities from the coordinates of a SteadyVibration. `shapes` has a nodal vector for each
/// coordinate. All calls are collective.
namespace fieldcast::fem {

/// The amplitude or rms of a quantity at every node, in one `state`.
[[nodiscard]] NodalValues nodal_sizes(const Quantity& quantity, const ResponseStatistic& statistic,
                                      const Solid& solid, const Vectors& shapes,
                                      const Eigen::MatrixXd& state);

/// The greatest of those at any node, in any of the statistic's candidate states.
[[nodiscard]] double greatest_size(const Quantity& quantity, const ResponseStatistic& statistic,
                                   const Solid& solid, const Vectors& shapes,
                                   const SteadyVibration& vibration);

/// The place and the fibre at which an output is greatest, and its value there.
struct WorstChannel {
  WorstChannel(const Quantity& quantity, const ResponseStatistic& statistic, const Solid& solid,
               const Vectors& shapes, const SteadyVibration& vibration);

  ResponseStatistic::Channel channel;
  ResponseStatistic::Measured measured;
  /// The real coordinates at the instant when the channel has that size. In random vibration, they
  /// are the mean over such instants.
  Eigen::VectorXd instant;
};

}  // namespace fieldcast::fem
