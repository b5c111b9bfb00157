#pragma once

#include "rom/heat/histories.hpp"
#include "rom/heat/spread_fit.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// The features by which columns are clustered: POD coordinates of each column's deviation from the
/// mean enthalpy of its plane, over all snapshots.
[[nodiscard]] Eigen::MatrixXd column_features(std::span<const History> histories,
                                              const fem::heat::Problem& nominal, int columns);

/// Fits the map from the reduced model's aggregate temperatures to the full field, by ridge
/// regression towards `readout`. A uniform temperature stays exact.
[[nodiscard]] Eigen::MatrixXd fit_readout(const Artifact& artifact,
                                          std::span<const History> histories,
                                          const Eigen::MatrixXd& readout, double tolerance);

/// The errors of a reduced model against the full model's histories.
struct ReplayErrors {
  [[nodiscard]] double worst() const { return std::ranges::max(largest); }

  std::vector<double> largest;     ///< For each history: at any node, in any frame.
  std::vector<ErrorSample> field;  ///< The root mean square in every frame.
  std::vector<std::vector<ErrorSample>>
      outputs;  ///< The absolute error of each output after every segment.
};

[[nodiscard]] ReplayErrors measure_errors(const Artifact& artifact,
                                          std::span<const History> histories);

/// The ratio of each column's standard deviation to that of the whole field, which `spread` gives.
[[nodiscard]] std::vector<double> column_shares(const Artifact& artifact,
                                                std::span<const History> histories,
                                                const ErrorIndicators::Weights& spread);

}  // namespace fieldcast::rom
