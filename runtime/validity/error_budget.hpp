#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/artifact.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

inline constexpr std::size_t oldest_age = 4;
/// A measure of the time since a stepping model was disturbed: log10 of its lasting changes over
/// its newest ones. The discretisation error is greatest just after a jump, while the thermal
/// boundary layer is thin.
[[nodiscard]] double age_of(std::span<const double> state, std::span<const std::size_t> slots);

/// The Euclidean norm of the velocities, which are the second half of a structure's state.
[[nodiscard]] double speed_of(std::span<const double> state);

/// The unit box of an artifact's inputs, or of the first hundred if there are more.
[[nodiscard]] Box budget_box(std::span<const Input> inputs);

/// Completes the answer of any kind of model. It adds the discretisation error and the audit's
/// misses, and makes the answer uncertain where they or the quality gate require. It allocates
/// nothing, and serves any number of threads.
class ErrorBudget {
 public:
  /// Throws InputError if the artifact is damaged.
  ErrorBudget(const Artifact& artifact, std::span<const Input> inputs);

  /// Widens the model's `estimates`, which may be empty if only the verdict is needed.
  [[nodiscard]] Verdict complete(const Verdict& own, const double* point,
                                 std::span<Estimate> estimates,
                                 std::span<const double> state = {}) const;

  /// The verdict `own`, except that a version that failed its quality gate is always uncertain.
  [[nodiscard]] Verdict gated(const Verdict& own) const {
    return failed_gate_ && own.status != Status::refused
               ? Verdict{Status::uncertain, Cause::failed_gate}
               : own;
  }

  /// Empty unless the verdict is one of the budget's.
  [[nodiscard]] std::string reason(const Verdict& verdict) const;

 private:
  [[nodiscard]] Verdict add_misses(const double* site, std::span<Estimate> estimates) const;
  [[nodiscard]] Verdict add_mesh(const double* site, std::span<const double> state,
                                 std::span<Estimate> estimates) const;

  Box box_;
  std::vector<OutputRecord> outputs_;
  Allowances allowances_;
  MeshStudy mesh_;
  bool failed_gate_;
};

}  // namespace fieldcast
