#pragma once

#include <span>
#include <vector>

#include "surrogate/fit.hpp"

namespace fieldcast {

/// The value that `share` of `values` do not exceed.
[[nodiscard]] double quantile_of(std::vector<double> values, double share);

/// The factor on the standard deviations that makes 95% intervals hold 95% of new results, from
/// held-out errors that are each divided by their predicted standard deviation.
[[nodiscard]] double calibration_factor(const std::vector<double>& scores);

/// `deviation` is the standard deviation of the output over all runs.
[[nodiscard]] Accuracy measure_accuracy(std::span<const HeldOut> held_out, double deviation);

/// A safety factor on the standard deviation: with few runs, a narrow feature can lie between them
/// and show in no held-out error.
[[nodiscard]] double margin_for_few_runs(double count);

}  // namespace fieldcast
