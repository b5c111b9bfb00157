#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "runtime/artifact.hpp"
#include "surrogate/sensitivity.hpp"

namespace fieldcast::cli {

/// The options of the commands that sample a surrogate.
class SamplingOptions {
 public:
  [[nodiscard]] std::vector<Option> options();

  [[nodiscard]] Artifact artifact() const;
  /// As set, or else even over each input's range.
  [[nodiscard]] std::vector<Distribution> distributions(std::span<const Input> inputs) const;
  [[nodiscard]] Sampling sampling() const;
  [[nodiscard]] bool json() const { return json_; }
  /// The start of a JSON result: what was sampled.
  [[nodiscard]] Json describe(std::span<const Input> inputs,
                              std::span<const Distribution> distributions) const;

 private:
  std::string artifact_;
  std::filesystem::path store_;
  std::vector<std::string> assignments_;
  int samples_ = static_cast<int>(Sampling().samples);
  int seed_ = 1;
  bool json_ = false;
};

[[nodiscard]] Json share_record(const Share& share);

}  // namespace fieldcast::cli
