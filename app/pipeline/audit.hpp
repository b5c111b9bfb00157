#pragma once

#include "app/pipeline/evidence.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast::app {

/// What an audit found.
struct Audit {
  std::vector<AuditMiss> misses;
  /// For the quality gate, the worst run of each output that the artifact's tolerance covers.
  std::vector<QualityCheck> checks;
};

/// Validates an artifact of any kind against runs of the full model, evaluating it as the runtime
/// does. Records the errors in its manifest, under "audit" and in each output's "accuracy".
[[nodiscard]] Audit audit_artifact(Artifact& artifact, const Evidence& evidence);

/// The answers after `seconds` with the inputs held, from the initial state or else `from_rest`.
/// Empty if they are refused.
[[nodiscard]] std::vector<Estimate> held_answers(Evaluator& evaluator,
                                                 std::span<const double> point, double seconds,
                                                 bool from_rest);

}  // namespace fieldcast::app
