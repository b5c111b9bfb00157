#include "runtime/modal_stepper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "runtime/reduced.hpp"

namespace fieldcast {

ModalStepper::ModalStepper(ModalSystem system)
    : system_(std::make_shared<const ModalSystem>(std::move(system))),
      box_(system_->inputs),
      modes_(system_->modes),
      flexibilities_(modes_.size()),
      forces_(modes_.size()),
      motions_(3 * modes_.size()),
      variances_(3 * modes_.size()) {
  for (auto i = system_->kept; i < modes_.size(); ++i)
    flexibilities_[i] = 1 / modes_.eigenvalues()[i];
}

Verdict ModalStepper::load(std::span<const double> state, std::span<const double> inputs) {
  if (state.size() != 2 * modes_.size() || inputs.size() != system_->inputs.size())
    throw std::invalid_argument("The spans do not match the modal model's state and inputs.");
  system_->forces(inputs, forces_);
  return box_.check(inputs.data());
}

Verdict ModalStepper::step(std::span<double> state, std::span<const double> inputs,
                           double seconds) {
  if (!(seconds >= 0) || std::isinf(seconds))
    throw std::invalid_argument("A step must last a finite time, of zero or more.");
  const auto verdict = load(state, inputs);
  if (verdict.status == Status::ok) modes_.advance(state, forces_, seconds);
  return verdict;
}

void ModalStepper::find_motions(std::span<const double> state) {
  const auto count = modes_.size();
  const auto eigenvalues = modes_.eigenvalues();
  const auto positions = state.first(count), velocities = state.last(count);
  for (std::size_t i = 0; i < system_->kept; ++i) {
    motions_[i] = positions[i];
    motions_[count + i] = velocities[i];
    motions_[2 * count + i] =
        forces_[i] - eigenvalues[i] * positions[i] - modes_.rates()[i] * velocities[i];
  }
  // A mode left out swings about its static deflection. Its mean square over a cycle, unlike its
  // present value, does not pass through zero.
  for (auto i = system_->kept; i < count; ++i) {
    motions_[i] = forces_[i] * flexibilities_[i];
    const double swing = positions[i] - motions_[i];
    variances_[i] = (swing * swing + velocities[i] * velocities[i] * flexibilities_[i]) / 2;
    variances_[count + i] = variances_[i] * eigenvalues[i];
    variances_[2 * count + i] = variances_[count + i] * eigenvalues[i];
  }
}

Verdict ModalStepper::read(std::span<const double> state, std::span<const double> inputs,
                           std::span<Estimate> estimates) {
  if (estimates.size() != system_->outputs.size())
    throw std::invalid_argument("The span does not match the modal model's outputs.");
  auto verdict = load(state, inputs);
  if (verdict.status == Status::refused) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    std::fill(estimates.begin(), estimates.end(), Estimate{none, none, none, none});
    return verdict;
  }
  find_motions(state);
  const auto count = modes_.size();
  for (std::size_t output = 0; output < estimates.size(); ++output) {
    const auto& [rows, derivative, spread_limit] = system_->sensors[output];
    const double* motions = &motions_[derivative * count];
    const double* variances = &variances_[derivative * count];
    double value = 0;
    double squares = 0;
    double variance = 0;
    for (std::size_t start = 0; start < rows.size(); start += count) {
      value = 0;
      for (std::size_t i = 0; i < count; ++i) {
        value += rows[start + i] * motions[i];
        variance += rows[start + i] * rows[start + i] * variances[i];
      }
      squares += value * value;
    }
    if (rows.size() > count) value = std::sqrt(squares);
    const double sd = std::sqrt(variance);
    estimates[output] = {value, sd, value - interval_reach * sd, value + interval_reach * sd};
    if (verdict.status == Status::ok && !(sd <= spread_limit && std::isfinite(value)))
      verdict = {Status::uncertain, Cause::wide_spread, output, sd};
  }
  return verdict;
}

std::string ModalStepper::reason(const Verdict& verdict) const {
  if (verdict.cause == Cause::none) return "";
  if (verdict.cause != Cause::wide_spread) return input_fault(inputs(), verdict);
  if (!std::isfinite(verdict.value)) return "the state holds a value that is not a number";
  return fmt::format(
      "the estimated error of {} is {:.3g}, above its limit of {:.3g}: the loads change faster "
      "than the model's band of {:.3g} Hz",
      outputs()[verdict.index].name, verdict.value, system_->sensors[verdict.index].spread_limit,
      system_->band);
}

}  // namespace fieldcast
