#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/stepper.hpp"

namespace fieldcast {

/// Answers queries of an artifact of any kind. A model with a state is asked after `seconds` from
/// its initial state, with the inputs held.
///
/// It serves one thread at a time, but copying it and the batch call are safe beside any other use.
class Evaluator {
 public:
  explicit Evaluator(const Artifact& artifact);
  Evaluator(const Evaluator& other);
  Evaluator& operator=(const Evaluator&) = delete;

  [[nodiscard]] Stepper& stepper() { return *stepper_; }
  [[nodiscard]] const Stepper& model() const { return *model_; }
  /// Null unless the artifact is a surrogate.
  [[nodiscard]] const Predictor* surrogate() const;

  /// Allocates nothing.
  Verdict predict(std::span<const double> point, std::span<Estimate> estimates, double seconds = 0);
  /// The same results for many points, row after row. Zero `threads` means one for each core.
  void predict(std::span<const double> points, std::span<Estimate> estimates,
               std::span<Verdict> verdicts, double seconds = 0, int threads = 0) const;

 private:
  std::shared_ptr<const Stepper> model_;  ///< Never evaluated, so any thread may copy it.
  std::unique_ptr<Stepper> stepper_;
  std::vector<double> state_;
};

/// Throws InputError unless `seconds` is finite and not negative.
void check_step_length(double seconds);

}  // namespace fieldcast
