#include "runtime/evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "runtime/parallel/threads.hpp"
#include "runtime/surrogate/steady_surrogate.hpp"

namespace fieldcast {

Evaluator::Evaluator(const Artifact& artifact)
    : model_(make_stepper(artifact)),
      stepper_(model_->copy()),
      state_(model_->initial_state().size()) {}

Evaluator::Evaluator(const Evaluator& other)
    : model_(other.model_), stepper_(model_->copy()), state_(model_->initial_state().size()) {}

const Predictor* Evaluator::surrogate() const {
  const auto* steady = dynamic_cast<const SteadySurrogate*>(model_.get());
  return steady != nullptr ? &steady->predictor() : nullptr;
}

Verdict Evaluator::predict(std::span<const double> point, std::span<Estimate> estimates,
                           double seconds) {
  if (state_.empty()) return stepper_->read({}, point, estimates);
  check_step_length(seconds);
  std::copy_n(model_->initial_state().begin(), state_.size(), state_.begin());
  const auto stepped = seconds > 0 ? stepper_->step(state_, point, seconds) : Verdict();
  if (stepped.status == Status::refused) {
    std::fill(estimates.begin(), estimates.end(), no_estimate);
    return stepped;
  }
  const auto read = stepper_->read(state_, point, estimates);
  return read.status < stepped.status ? stepped : read;
}

void Evaluator::predict(std::span<const double> points, std::span<Estimate> estimates,
                        std::span<Verdict> verdicts, double seconds, int threads) const {
  if (const auto* grouped = surrogate())
    return grouped->predict(points, estimates, verdicts, threads);

  const auto count = verdicts.size();
  const auto inputs = model_->inputs().size(), outputs = model_->outputs().size();
  if (points.size() != count * inputs || estimates.size() != count * outputs)
    throw std::invalid_argument("The spans do not match the model's inputs and outputs.");
  const auto parts = std::min<std::size_t>(count, 4 * thread_count(threads));
  parallel_for(parts, threads, [&](std::size_t part) {
    Evaluator own(*this);
    for (auto i = part * count / parts; i < (part + 1) * count / parts; ++i)
      verdicts[i] = own.predict(points.subspan(i * inputs, inputs),
                                estimates.subspan(i * outputs, outputs), seconds);
  });
}

void check_step_length(double seconds) {
  if (!std::isfinite(seconds) || seconds < 0)
    throw InputError({}, "a step of {} s cannot be taken. Give a time of zero or more.", seconds);
}

}  // namespace fieldcast
