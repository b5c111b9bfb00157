#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "core/section.hpp"

namespace fieldcast {

/// The accuracy that a study asks of its surrogate.
struct QualityGate {
  struct Limit {
    std::string output;
    std::string measure;  ///< A key of the output's "accuracy" in the manifest.
    double limit = 0;
  };
  std::vector<Limit> limits;

  /// {"passed": flag, "checks": [{"output", "measure", "limit", "measured", "passed"}, ...]}, from
  /// the held-out accuracy in a surrogate's manifest.
  [[nodiscard]] Json judge(const Json& manifest) const;
};

/// The `[quality]` section of a study. Without one, every surrogate passes.
[[nodiscard]] QualityGate read_quality_gate(const Section& study,
                                            std::span<const std::string> outputs);

}  // namespace fieldcast
