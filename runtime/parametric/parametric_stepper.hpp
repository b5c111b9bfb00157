#pragma once

#include "runtime/fields.hpp"
#include "runtime/modal/modal_stepper.hpp"
#include "runtime/parametric/projection_solver.hpp"

namespace fieldcast {

/// Evaluates a parametric model. A dynamic model's state is the reduced coordinates of the leading
/// vectors and their rates, so it keeps its meaning when the structure's inputs change.
class ParametricStepper final : public Stepper {
 public:
  explicit ParametricStepper(ParametricModel model);
  explicit ParametricStepper(const Artifact& artifact)
      : ParametricStepper(read_parametric_model(artifact)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<ParametricStepper>(*this);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return model_->inputs; }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return model_->outputs; }
  [[nodiscard]] std::span<const double> initial_state() const override {
    return model_->initial_state;
  }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override;
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override;
  [[nodiscard]] std::string reason(const Verdict& verdict) const override;

  [[nodiscard]] const ParametricModel& model() const { return *model_; }
  /// Holds the solution at the inputs of the last call that was not refused.
  [[nodiscard]] ProjectionSolver& solver() { return solver_; }

 private:
  /// Checks the arguments, and solves the projection unless its inputs are those of the last call.
  /// For a dynamic model it also sets loads_ and modal_state_.
  [[nodiscard]] Verdict prepare(std::span<const double> state, std::span<const double> inputs);
  [[nodiscard]] Verdict read_steady(std::span<Estimate> estimates);

  std::shared_ptr<const ParametricModel> model_;
  Box box_;
  ProjectionSolver solver_;
  std::vector<double> parameters_;
  std::vector<double> solved_at_;
  bool solved_ = false;
  std::optional<ModalStepper> modes_;
  std::vector<double> loads_;
  std::vector<double> modal_state_;
};

/// The shape of each frequency output of a parametric model, or else its displacement.
[[nodiscard]] std::unique_ptr<FieldReader> make_parametric_fields(const Artifact& artifact);

}  // namespace fieldcast
