#include "runtime/parametric/parametric_stepper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace fieldcast {

ParametricStepper::ParametricStepper(ParametricModel model)
    : model_(std::make_shared<const ParametricModel>(std::move(model))),
      box_(model_->inputs),
      solver_(*model_),
      parameters_(model_->inputs.size() - model_->load_inputs.size()),
      solved_at_(parameters_),
      loads_(model_->load_inputs.size()),
      modal_state_(model_->initial_state.size()) {
  if (model_->analysis == ParametricModel::Analysis::dynamic)
    modes_.emplace(solver_.blank_system());
}

Verdict ParametricStepper::prepare(std::span<const double> state, std::span<const double> inputs) {
  if (state.size() != modal_state_.size() || inputs.size() != model_->inputs.size())
    throw std::invalid_argument("The spans do not match the parametric model's state and inputs.");
  if (const auto verdict = box_.check(inputs.data()); verdict.status != Status::ok) return verdict;
  model_->select_parameters(inputs, parameters_);
  if (!solved_ || parameters_ != solved_at_) {
    solved_at_ = parameters_;
    solved_ = solver_.move_to(inputs) && solver_.solve();
    if (!solved_) return {Status::refused, Cause::runs_failed};
    if (modes_) modes_->change([&](ModalSystem& system) { solver_.describe(system); });
  }
  if (!modes_) return {};
  for (std::size_t i = 0; i < loads_.size(); ++i) loads_[i] = inputs[model_->load_inputs[i]];
  for (const auto half : {std::size_t(0), model_->leading})
    solver_.pencil().to_modes(state.subspan(half), std::span(modal_state_).subspan(half));
  return {};
}

Verdict ParametricStepper::step(std::span<double> state, std::span<const double> inputs,
                                double seconds) {
  const auto verdict = prepare(state, inputs);
  if (!modes_ || verdict.status == Status::refused) return verdict;
  modes_->step(modal_state_, loads_, seconds);
  for (const auto half : {std::size_t(0), model_->leading})
    solver_.pencil().from_modes(std::span(modal_state_).subspan(half), state.subspan(half));
  return verdict;
}

Verdict ParametricStepper::read_steady(std::span<Estimate> estimates) {
  Verdict verdict;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const auto& output = model_->readings[i];
    const auto answer = solver_.answer(output);
    if (!answer) return {Status::refused, Cause::no_data, i};
    // The residual bound is scaled so that the 95% interval contains it.
    estimates[i] = {answer->value,
                    answer->error + answer->bound / interval_reach + answer->ambiguity};
    const double size = std::max(std::abs(answer->value), output.least_size);
    const double error = answer->error + answer->bound + answer->ambiguity;
    if (verdict.status == Status::ok && !(error <= model_->tolerance * size))
      verdict = {Status::uncertain, Cause::wide_spread, i, error};
  }
  return verdict;
}

Verdict ParametricStepper::read(std::span<const double> state, std::span<const double> inputs,
                                std::span<Estimate> estimates) {
  if (estimates.size() != model_->outputs.size())
    throw std::invalid_argument("The span does not match the parametric model's outputs.");
  auto verdict = prepare(state, inputs);
  if (verdict.status != Status::refused)
    verdict = modes_ ? modes_->read(modal_state_, loads_, estimates) : read_steady(estimates);
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const auto& output = model_->readings[i];
    const double value = verdict.status == Status::refused ? std::nan("") : estimates[i].mean;
    const double sd =
        estimates[i].sd + output.unseen_error * std::max(std::abs(value), output.least_size);
    estimates[i] = estimate_of(value, sd);
  }
  return verdict;
}

std::string ParametricStepper::reason(const Verdict& verdict) const {
  switch (verdict.cause) {
    case Cause::none:
      return "";
    case Cause::runs_failed:
      return "the structure is unstable at these inputs";
    case Cause::no_data:
      return fmt::format("no mode here has any of the shape that {} has at the nominal inputs",
                         outputs()[verdict.index].name);
    case Cause::wide_spread:
      if (modes_) return modes_->reason(verdict);
      return fmt::format("the estimated error of {} is {:.3g}, above the tolerance of {:g} of it",
                         outputs()[verdict.index].name, verdict.value, model_->tolerance);
    default:
      return box_.reason(verdict);
  }
}

}  // namespace fieldcast
