#pragma once

#include <cmath>

#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

/// How far one output moved under one check.
struct Check {
  std::string kind;  ///< "refine", "swap" or "conserve".
  std::string how;   ///< What was changed, in words.
  std::string output;
  double value = 0;
  double other = 0;
  /// The allowed change: the tolerance, plus the sampling error of a stochastic model.
  double allowed = 0;

  [[nodiscard]] bool passed() const { return std::abs(other - value) <= allowed; }
};

struct CheckOptions {
  double tolerance = 1e-3;             ///< Relative to the output's size.
  std::size_t replications = 200;      ///< Used only for a stochastic model.
  std::vector<std::string> conserved;  ///< Outputs that should remain constant.
  int threads = 0;
};

/// Runs the scenario again with a finer step or tolerance, and with another method, as far as the
/// model has those; and follows the conserved outputs through one run. Throws WorkError on a
/// refusal.
[[nodiscard]] std::vector<Check> run_checks(const Simulator& model, const Scenario& scenario,
                                            const CheckOptions& options = {});

}  // namespace fieldcast::twin
