#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/predictor.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {

/// Estimates, set beside the truth.
class Scores {
 public:
  void add(const Estimate& estimate, double truth) {
    const double error = std::abs(estimate.mean - truth);
    inside_ += truth >= estimate.low && truth <= estimate.high ? 1 : 0;
    worst_ = std::max(worst_, error / estimate.sd);
    squares_ += error * error;
    widths_.push_back(estimate.high - estimate.mean);
  }

  [[nodiscard]] double count() const { return static_cast<double>(widths_.size()); }

  /// The median half-width over the root-mean-square error.
  [[nodiscard]] double bluntness() const {
    auto widths = widths_;
    std::ranges::sort(widths);
    return widths.at(widths.size() / 2) / std::sqrt(squares_ / count());
  }

  void expect_honest() const {
    EXPECT_GE(inside_, 0.93 * count());
    EXPECT_LT(worst_, 6);
  }

 private:
  double inside_ = 0, worst_ = 0, squares_ = 0;
  std::vector<double> widths_;
};

}  // namespace fieldcast::test
