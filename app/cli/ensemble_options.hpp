#pragma once

#include "app/cli/command.hpp"
#include "core/json.hpp"

namespace fieldcast::cli {

/// The options of `simulate` that override a model's `ensemble` section.
class EnsembleOptions {
 public:
  [[nodiscard]] std::vector<Option> options();
  /// For twin::run_ensemble(). Empty if none was given.
  [[nodiscard]] Json json() const;

 private:
  std::optional<int> replications_;
  std::vector<std::string> half_widths_;
  std::vector<std::string> draws_;
  std::filesystem::path posterior_;
  bool antithetic_ = false;
};

/// What a run found beside its outputs' means, in lines of text: percentiles, switches, stiffness,
/// and a plant's bottleneck.
[[nodiscard]] std::string describe_findings(const Json& result);

}  // namespace fieldcast::cli
