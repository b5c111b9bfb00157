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

/// The most processes that one response averages.
inline constexpr std::size_t most_members = 8;

/// The weighted mean of the members' means. Their disagreement adds to the first one's variance.
[[nodiscard]] Moments blend(std::span<const double> shares, std::span<const Moments> members);

/// An allowance for features that may lie unseen between the training runs. It is small near a
/// run, and grows steeply in a gap that is wider than most.
struct GapError {
  double gap = 1;    ///< The 95th percentile of the squared distance to the nearest run.
  double sd = 0;     ///< The standard deviation at that distance.
  double power = 0;  ///< The exponent of the squared distance.
  double most = 0;

  [[nodiscard]] double at(double squared_distance) const;
};

/// One output as a function on the unit box.
struct Response {
  /// The members model (output - offset) / scale. Without members the output is constant.
  double offset = 0;
  double scale = 1;
  /// Whether the members model the output's logarithm. Only an Estimate is transformed back.
  bool logarithmic = false;
  std::optional<double> least;  ///< The lower bound of an output that stays positive.
  std::vector<GaussianProcess> members;
  std::vector<double> shares;
  std::optional<LocalProcess> detail;  ///< Added to the members' mean; it then gives the variance.

  /// The surrogate of a low-fidelity model. Its scaled mean is the members' last input.
  std::shared_ptr<const Response> cheap;
  double cheap_gain = 0;  ///< The factor by which its standard deviation reaches this output.

  double calibration = 1;  ///< Multiplies the standard deviation.
  double noise = 0;        ///< The scatter of single runs, where the members were fitted to means.
  ErrorMap errors;         ///< Multiplies the members' variance.
  ErrorMap scatter;        ///< Multiplies the square of `noise`.
  GapError gap_error;      ///< Depends on the distance to the sites of `errors`.
  /// The members' variance at a typical held-out run. A greater variance is inflated further.
  double usual_variance = std::numeric_limits<double>::max();
  double spread_limit = std::numeric_limits<double>::max();
  double relative_spread_limit = std::numeric_limits<double>::max();  ///< On sd / mean.

  [[nodiscard]] Extents extents() const;

  /// `unit` needs room for one more input.
  [[nodiscard]] double mean(double* unit, Workspace& work) const;
  /// Evaluates the first `count` points of `work.units`.
  void moments(std::size_t count, Workspace& work, Moments* results) const;
  /// Transforms moments back to the output's unit, and applies its lower bound.
  [[nodiscard]] Estimate estimate(const Moments& moments) const;
  [[nodiscard]] bool is_within_limit(const Estimate& estimate) const;
  /// Sets the first `inputs` of `work.unit_slopes[0]`.
  void gradient(double* unit, std::size_t inputs, Workspace& work) const;

  [[nodiscard]] double scaled_mean(double* unit, Workspace& work) const;

 private:
  [[nodiscard]] double natural(double fitted) const;
  /// The members' variance at a point, corrected by the cross-validation errors.
  [[nodiscard]] double calibrated(double variance, const double* unit) const;
  void add_scaled_gradient(const double* unit, Workspace& work, double* slopes) const;
  [[nodiscard]] std::size_t cheap_input() const { return members[0].input.inputs() - 1; }
};

}  // namespace fieldcast
