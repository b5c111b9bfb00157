#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/section.hpp"

namespace fieldcast::twin {

/// How many members to run, how to draw them, and what to report.
struct EnsembleOptions {
  static constexpr std::size_t limit = 10'000'000;

  std::size_t replications = 1;  ///< With targets, the number to begin with.
  /// Target half-widths of the 95% intervals, by "OUTPUT" for a mean or "OUTPUT.p95".
  std::map<std::string, double> half_widths;
  std::size_t most_replications = 1'000'000;
  std::vector<double> percentiles{5, 50, 95};

  bool antithetic = false;
  std::map<std::string, double> controls;  ///< Control variates: outputs with their known means.
  /// The shift of each random stream, for importance sampling.
  std::map<std::string, double> shifts;

  std::map<std::string, std::string> draws;  ///< A distribution for an input, by its name.
  std::filesystem::path posterior;           ///< A table of equally weighted samples of the inputs.

  /// Whether this is plain Monte Carlo with a fixed number of independent members.
  [[nodiscard]] bool is_plain() const {
    return half_widths.empty() && !antithetic && controls.empty() && shifts.empty() &&
           draws.empty() && posterior.empty();
  }

  /// Replaces the options that `section` gives.
  void read(const Section& section);
};

}  // namespace fieldcast::twin
