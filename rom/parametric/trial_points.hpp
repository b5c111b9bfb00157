#pragma once

#include <set>

#include "core/breakpoints.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast::rom {

/// Fresh points within a model's ranges, where a basis is likeliest to fail. The inputs that only
/// scale a dynamic model's loads keep their nominal values.
class TrialPoints {
 public:
  /// `model` must outlive this.
  TrialPoints(const ParametricModel& model, std::vector<Breakpoint> breakpoints)
      : model_(model), breakpoints_(std::move(breakpoints)) {}

  /// Every other one is a corner or, once that has been tried, lies on a face of the box.
  [[nodiscard]] std::vector<double> next();
  /// One on each of the sharpest breakpoints of the study's formulas, up to `most`.
  [[nodiscard]] std::vector<std::vector<double>> on_breakpoints(std::size_t most);

 private:
  const ParametricModel& model_;
  std::vector<Breakpoint> breakpoints_;
  std::size_t drawn_ = 0;
  std::set<std::vector<double>> corners_;
};

}  // namespace fieldcast::rom
