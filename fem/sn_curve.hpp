#pragma once

#include "core/section.hpp"

namespace fieldcast::fem {

/// An S-N curve of straight lines on log-log axes, of which the longest life applies.
class SnCurve {
 public:
  /// The name of a standard curve, or a list of `{ slope, log_a }` for ranges in MPa.
  explicit SnCurve(const Setting& setting);

  /// `range` is in pascals.
  [[nodiscard]] double life(double range) const;

 private:
  struct Line {
    double slope;
    double log_a;
  };
  std::vector<Line> lines_;
};

}  // namespace fieldcast::fem
