#pragma once

#include "runtime/artifact.hpp"
#include "runtime/validity/constraint.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

/// The constraints and integer inputs of a reduced model's study. The model is built on the whole
/// box of its inputs' ranges, but must refuse what the study rules out, as a surrogate does.
class DesignDomain {
 public:
  explicit DesignDomain(const Artifact& artifact);

  /// A point of the wrong size or outside the ranges passes, so that the model reports it. A
  /// refusal's index starts at the number of inputs, which tells it from the model's own.
  [[nodiscard]] Verdict check(std::span<const double> point);
  /// Empty unless check() gave the verdict.
  [[nodiscard]] std::string reason(const Verdict& verdict) const;

 private:
  bool rules_out_points_ = false;
  Box box_;
  std::vector<Constraint> constraints_;
  std::vector<double> values_;  ///< The model's inputs, and then the study's fixed inputs.
};

/// Records in a reduced model's manifest what its study rules out.
void record_design_domain(Artifact& artifact, std::span<const Input> study_inputs,
                          std::span<const Constraint> constraints);

}  // namespace fieldcast
