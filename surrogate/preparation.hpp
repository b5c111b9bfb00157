#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "runtime/validity/domain.hpp"
#include "surrogate/fit.hpp"
#include "surrogate/samples.hpp"

namespace fieldcast {

/// One output's usable results, with repeated points merged.
struct Prepared {
  Samples samples;
  double offset = 0;
  double scale = 1;
  bool constant = false;
  std::vector<std::vector<std::size_t>> runs;  ///< For each sample, the runs behind it.
  /// The scaled variance of a single run, where most samples are means of several.
  double run_variance = 0;
  /// The variance at each replicated point, divided by `run_variance`. Empty if that is zero.
  Samples scatter;
};

[[nodiscard]] bool has_result(const Run& run, std::size_t output);

/// Throws InputError if fewer than three distinct points have a result.
[[nodiscard]] Prepared prepare(std::span<const Run> runs, const Box& box, std::size_t output,
                               const std::string& name, const Notify& note);

}  // namespace fieldcast
