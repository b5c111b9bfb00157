#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/predictor.hpp"

namespace fieldcast {

/// A published model of any kind, as a state that steps through time. The caller keeps the state,
/// so it can be saved, copied or replaced at any instant. A steady model has an empty one.
///
/// step() and read() allocate nothing. A Stepper serves one thread at a time; copies share the
/// model. Spans of the wrong size throw std::invalid_argument.
class Stepper {
 public:
  virtual ~Stepper() = default;
  [[nodiscard]] virtual std::unique_ptr<Stepper> copy() const = 0;

  /// The inputs, with the ranges in which the model answers and their starting values.
  [[nodiscard]] virtual const std::vector<Input>& inputs() const = 0;
  [[nodiscard]] virtual const std::vector<Output>& outputs() const = 0;
  [[nodiscard]] virtual std::span<const double> initial_state() const = 0;

  /// Advances `state` by `seconds`, with the inputs held. A refusal leaves it as it was.
  virtual Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) = 0;

  /// The outputs in that state. A refusal gives NaN for every estimate.
  virtual Verdict read(std::span<const double> state, std::span<const double> inputs,
                       std::span<Estimate> estimates) = 0;

  /// The verdict's cause in words. Empty if the status is ok.
  [[nodiscard]] virtual std::string reason(const Verdict& verdict) const = 0;
};

/// Throws InputError if the artifact is damaged, or of a kind that cannot be stepped.
[[nodiscard]] std::unique_ptr<Stepper> make_stepper(const Artifact& artifact);

}  // namespace fieldcast
