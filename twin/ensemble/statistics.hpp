#pragma once

#include <span>
#include <vector>

namespace fieldcast::twin {

/// Half the width of the 95% interval of a mean of `count` values, by Student's t.
[[nodiscard]] double half_width(double sd, std::size_t count);

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] double half_width() const { return (high - low) / 2; }
};

/// One output of every member.
struct OutputSample {
  struct Control {
    std::span<const double> values;
    double mean;  ///< The known exact mean.
  };

  std::span<const double> values;
  std::span<const double> weights;  ///< Likelihood ratios; empty without importance sampling.
  /// The number of consecutive members that are correlated, such as an antithetic pair.
  std::size_t group = 1;

  /// The mean and its half-width, which is NaN if the members are too few to tell.
  [[nodiscard]] std::pair<double, double> mean(std::span<const Control> controls = {}) const;
  /// The standard deviation of the members, not of their mean.
  [[nodiscard]] double sd() const;
  /// Percentiles with 95% confidence intervals, by Woodruff's method. A bound that lies beyond all
  /// members is infinite.
  [[nodiscard]] std::vector<Interval> percentiles(std::span<const double> percents) const;
};

}  // namespace fieldcast::twin
