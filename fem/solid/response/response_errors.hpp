#pragma once

#include "fem/solid/errors/estimator.hpp"
#include "fem/solid/response/channels.hpp"

namespace fieldcast::fem {

/// The errors of steady vibration. The mesh changes the amplitudes of the modes and raises their
/// frequencies, and the basis omits the high modes. Collective. The arguments must outlive it.
class ResponseErrors {
 public:
  /// A smaller basis, and the matrix from its coordinates to those of the whole one.
  struct Truncated {
    SteadyVibration vibration;
    Eigen::MatrixXd to_whole;
  };

  ResponseErrors(const Solid& solid, const ModalBasis& basis, const Vectors& shapes,
                 const SteadyVibration& vibration, Truncated truncated);

  /// Each list has an entry for each quantity. A mass has no channel.
  [[nodiscard]] std::vector<OutputError> of(std::span<const Quantity> quantities,
                                            std::span<const ResponseStatistic> statistics,
                                            std::span<const std::optional<WorstChannel>> worst,
                                            std::span<const double> values) const;
  /// The half-width of each elastic mode's frequency.
  [[nodiscard]] std::vector<double> frequency_errors() const;

 private:
  /// The modes are softened in this many interleaved groups, so that their effects cannot cancel.
  static constexpr int groups = 3;
  /// A resonance may pass through an output's frequency, so it is lowered in this many steps.
  static constexpr int steps = 8;

  [[nodiscard]] Eigen::VectorXd shares_of(int group, int step) const;
  /// Turns the error of an amplitude into that of the statistic's value.
  void convert(OutputError& error, const ResponseStatistic& statistic,
               const ResponseStatistic::Measured& measured) const;
  void add_drift(OutputError& error, const Quantity& quantity, const ResponseStatistic& statistic,
                 const WorstChannel& worst) const;

  const Solid& solid_;
  const ModalBasis& basis_;
  const Vectors& shapes_;
  Truncated truncated_;
  ErrorEstimator estimator_;
  std::vector<OutputError> of_modes_;
  std::vector<SteadyVibration> softened_;  ///< By group, and then by step.
};

}  // namespace fieldcast::fem
