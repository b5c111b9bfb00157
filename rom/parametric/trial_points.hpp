#pragma once

#include <set>

#include "core/breakpoints.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast::rom {

/// Random points within a model's ranges, biased to where a basis is likeliest to fail. The inputs
/// that only scale a dynamic model's loads keep their nominal values.
class TrialPoints {
 public:
  /// `model` must outlive this.
  TrialPoints(const ParametricModel& model, std::vector<Breakpoint> breakpoints)
      : model_(model), breakpoints_(std::move(breakpoints)) {}

  /// Alternates between interior points and corners (or points on faces, once corners repeat).
  [[nodiscard]] std::vector<double> next();
  /// Returns a point on each of the `most` sharpest breakpoints of the study's formulas.
  [[nodiscard]] std::vector<std::vector<double>> on_breakpoints(std::size_t most);

 private:
  const ParametricModel& model_;
  std::vector<Breakpoint> breakpoints_;
  std::size_t drawn_ = 0;
  std::set<std::vector<double>> corners_;
};

}  // namespace fieldcast::rom
