#pragma once

#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "surrogate/sensitivity.hpp"

namespace fieldcast::cli {

/// The options of the commands that sample a surrogate.
class SamplingOptions {
 public:
  [[nodiscard]] std::vector<Option> options();

  /// The distributions given by --set; other inputs are uniform over their ranges.
  [[nodiscard]] std::vector<Distribution> distributions(std::span<const Input> inputs) const;
  [[nodiscard]] Sampling sampling() const;
  /// The start of a JSON result: what was sampled.
  [[nodiscard]] Json describe(std::span<const Input> inputs,
                              std::span<const Distribution> distributions) const;

 private:
  std::vector<std::string> assignments_;
  int samples_ = static_cast<int>(Sampling().samples);
  int seed_ = 1;
};

[[nodiscard]] Json share_record(const Share& share);

}  // namespace fieldcast::cli
