#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/predictor.hpp"
#include "runtime/surrogate/error_map.hpp"
#include "runtime/surrogate/local_process.hpp"
#include "runtime/surrogate/process.hpp"

namespace fieldcast {

/// A 95% interval reaches this many standard deviations to each side.
inline constexpr double interval_reach = 1.959963984540054;

/// The most processes that one response averages.
inline constexpr std::size_t most_members = 8;

/// The weighted mean of the members' means. Their disagreement adds to the first one's variance.
[[nodiscard]] Moments blend(std::span<const double> shares, std::span<const Moments> members);

/// The error that no agreement among the runs can rule out, since it may lie between them. It is
/// slight where runs are near, and grows steeply in a gap that is wider than most.
struct Unseen {
  double gap = 1;    ///< The squared distance to the nearest run that 95% of the box is within.
  double sd = 0;     ///< At that distance.
  double power = 0;  ///< Of the squared distance, by which it grows.
  double most = 0;

  [[nodiscard]] double at(double squared_distance) const;
};

/// One output as a function on the unit box.
struct Response {
  /// The members model (output - offset) / scale. Without members the output is constant.
  double offset = 0;
  double scale = 1;
  /// If so, "output" there, and every mean and spread but the Estimate's, are of its logarithm.
  bool logarithmic = false;
  std::optional<double> least;  ///< Of an output that stays positive.
  std::vector<Process> members;
  std::vector<double> shares;
  std::optional<LocalProcess> detail;  ///< Added to the members' mean; it then gives the variance.

  /// The surrogate of a cheaper model. Its scaled mean is the members' last input.
  std::shared_ptr<const Response> cheap;
  double cheap_gain = 0;  ///< The share of its standard deviation that reaches this output.

  double calibration = 1;  ///< Multiplies the standard deviation.
  double noise = 0;        ///< The scatter of single runs, where the members were fitted to means.
  ErrorMap errors;         ///< Multiplies the members' variance.
  ErrorMap scatter;        ///< Multiplies the square of `noise`.
  Unseen unseen;           ///< Goes by the distance to the sites of `errors`.
  /// The members' variance at a usual held-out run. Few runs show how true a greater one is.
  double usual_variance = std::numeric_limits<double>::max();
  double spread_limit = std::numeric_limits<double>::max();
  double relative_spread_limit = std::numeric_limits<double>::max();  ///< Over the mean.

  [[nodiscard]] Extents extents() const;

  /// `unit` needs room for one more input.
  [[nodiscard]] double mean(double* unit, Workspace& work) const;
  /// For the first `count` of `work.units`.
  void moments(std::size_t count, Workspace& work, Moments* results) const;
  /// In the output's own unit, and within what is known of it.
  [[nodiscard]] Estimate estimate(const Moments& moments) const;
  [[nodiscard]] bool is_sure_of(const Estimate& estimate) const;
  /// Sets the first `inputs` of `work.unit_slopes[0]`.
  void gradient(double* unit, std::size_t inputs, Workspace& work) const;

  [[nodiscard]] double scaled_mean(double* unit, Workspace& work) const;

 private:
  [[nodiscard]] double natural(double fitted) const;
  /// What the held-out runs make of the variance that the members state at a point.
  [[nodiscard]] double calibrated(double variance, const double* unit) const;
  void add_scaled_gradient(const double* unit, Workspace& work, double* slopes) const;
  [[nodiscard]] std::size_t cheap_input() const { return members[0].input.inputs() - 1; }
};

}  // namespace fieldcast
