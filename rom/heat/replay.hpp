#pragma once

#include "rom/heat/histories.hpp"
#include "rom/heat/spread_fit.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

/// For each column, how its enthalpy departs from the mean of its plane through the histories, in
/// the few coordinates of a proper orthogonal decomposition.
[[nodiscard]] Eigen::MatrixXd column_features(std::span<const History> histories,
                                              const fem::heat::Problem& nominal, int columns);

/// The readout that best gives the histories' fields from the lumps of the reduced model itself.
/// Where they say little it stays near `readout`, and a uniform temperature stays exact.
[[nodiscard]] Eigen::MatrixXd learn_readout(const Artifact& artifact,
                                            std::span<const History> histories,
                                            const Eigen::MatrixXd& readout, double tolerance);

/// How far a reduced model is from the full one.
struct ReplayErrors {
  [[nodiscard]] double worst() const { return std::ranges::max(largest); }

  std::vector<double> largest;             ///< For each history: at any node, in any frame.
  std::vector<Miss> field;                 ///< The root mean square in every frame.
  std::vector<std::vector<Miss>> outputs;  ///< For each, the size of its error after every leg.
};

[[nodiscard]] ReplayErrors measure_errors(const Artifact& artifact,
                                          std::span<const History> histories);

/// For each column, the factor on the sd of the whole field, which the weights of `spread` give,
/// that covers the column's own errors.
[[nodiscard]] std::vector<double> column_shares(const Artifact& artifact,
                                                std::span<const History> histories,
                                                const ErrorIndicators::Weights& spread);

}  // namespace fieldcast::rom
