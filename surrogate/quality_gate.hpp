#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/section.hpp"
#include "runtime/format/manifest.hpp"

namespace fieldcast {

/// The accuracy that a study asks of its surrogate.
struct QualityGate {
  struct Limit {
    std::string output;
    std::string measure;  ///< A key of the output's "accuracy" in the manifest.
    std::optional<double> AccuracyRecord::*figure = nullptr;
    double limit = 0;
  };
  std::vector<Limit> limits;

  /// Checks each limit against the cross-validated accuracy in a surrogate's manifest.
  [[nodiscard]] std::vector<QualityCheck> judge(const Manifest& manifest) const;
};

/// The `[quality]` section of a study. Without one, every surrogate passes.
[[nodiscard]] QualityGate read_quality_gate(const Section& study,
                                            std::span<const std::string> outputs);

}  // namespace fieldcast
