#pragma once

#include <span>
#include <vector>

namespace fieldcast::twin {

/// Half the width of the 95% interval of a mean of `count` values, by Student's t.
[[nodiscard]] double half_width(double sd, std::size_t count);

/// How many values bring that half-width down to `target`, in the limit of many.
[[nodiscard]] double members_needed(double sd, double target);

struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;

  [[nodiscard]] double half_width() const { return (high - low) / 2; }
};

/// One output of every member.
struct Sample {
  struct Control {
    std::span<const double> values;
    double mean;  ///< The true one.
  };

  std::span<const double> values;
  std::span<const double> weights;  ///< Likelihood ratios; empty without importance sampling.
  std::size_t group = 1;            ///< So many members in a row are not independent.

  /// The mean and its half-width, which is NaN if the members are too few to tell.
  [[nodiscard]] std::pair<double, double> mean(std::span<const Control> controls = {}) const;
  /// Of the members themselves.
  [[nodiscard]] double sd() const;
  /// Each interval is the 95% one of the share below the percentile, mapped back. An end that lies
  /// beyond all members is infinite.
  [[nodiscard]] std::vector<Interval> percentiles(std::span<const double> percents) const;
};

}  // namespace fieldcast::twin
