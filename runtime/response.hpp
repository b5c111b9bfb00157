#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/local_process.hpp"
#include "runtime/process.hpp"

namespace fieldcast {

/// A 95% interval reaches this many standard deviations to each side.
inline constexpr double interval_reach = 1.959963984540054;

/// The most processes that one response averages.
inline constexpr std::size_t most_members = 8;

/// The weighted mean of the members' means. Their disagreement adds to the first one's variance.
[[nodiscard]] Moments blend(std::span<const double> shares, std::span<const Moments> members);

/// One output as a function on the unit box.
struct Response {
  /// The members model (output - offset) / scale. Without members the output is constant.
  double offset = 0;
  double scale = 1;
  std::vector<Process> members;
  std::vector<double> shares;
  std::optional<LocalProcess> detail;  ///< Added to the members' mean; it then gives the variance.

  /// The surrogate of a cheaper model. Its scaled mean is the members' last input.
  std::shared_ptr<const Response> cheap;
  double cheap_gain = 0;  ///< The share of its standard deviation that reaches this output.

  double calibration = 1;  ///< Multiplies the standard deviation.
  double noise = 0;        ///< The scatter of single runs, where the members were fitted to means.
  double spread_limit = std::numeric_limits<double>::max();

  [[nodiscard]] Extents extents() const;

  /// `unit` needs room for one more input.
  [[nodiscard]] double mean(double* unit, Workspace& work) const;
  /// For the first `count` of `work.units`.
  void moments(std::size_t count, Workspace& work, Moments* results) const;
  /// Sets the first `inputs` of `work.unit_slopes[0]`.
  void gradient(double* unit, std::size_t inputs, Workspace& work) const;

  [[nodiscard]] double scaled_mean(double* unit, Workspace& work) const;

 private:
  void add_scaled_gradient(const double* unit, Workspace& work, double* slopes) const;
  [[nodiscard]] std::size_t cheap_input() const { return members[0].input.inputs() - 1; }
};

}  // namespace fieldcast
