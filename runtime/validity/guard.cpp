#include "runtime/validity/guard.hpp"

#include "runtime/validity/design_domain.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast {
namespace {

struct Guard {
  Guard(const Artifact& artifact, std::span<const Input> inputs)
      : domain(artifact), budget(std::make_shared<const ErrorBudget>(artifact, inputs)) {}

  [[nodiscard]] std::string reason(const Verdict& verdict, const auto& model) const {
    if (auto text = budget->reason(verdict); !text.empty()) return text;
    if (auto text = domain.reason(verdict); !text.empty()) return text;
    return model.reason(verdict);
  }

  DesignDomain domain;
  std::shared_ptr<const ErrorBudget> budget;
};

class GuardedStepper final : public Stepper {
 public:
  GuardedStepper(std::unique_ptr<Stepper> model, Guard guard)
      : model_(std::move(model)), guard_(std::move(guard)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<GuardedStepper>(model_->copy(), guard_);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return model_->inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return model_->outputs(); }
  [[nodiscard]] std::span<const double> initial_state() const override {
    return model_->initial_state();
  }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override {
    auto verdict = guard_.domain.check(inputs);
    if (verdict.status == Status::ok) verdict = model_->step(state, inputs, seconds);
    return guard_.budget->gated(verdict);
  }
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override {
    auto verdict = guard_.domain.check(inputs);
    if (verdict.status == Status::ok) verdict = model_->read(state, inputs, estimates);
    return guard_.budget->complete(verdict, inputs.data(), estimates, state);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return guard_.reason(verdict, *model_);
  }

 private:
  std::unique_ptr<Stepper> model_;
  Guard guard_;
};

class GuardedFields final : public FieldReader {
 public:
  GuardedFields(std::unique_ptr<FieldReader> reader, Guard guard)
      : reader_(std::move(reader)), guard_(std::move(guard)) {}

  [[nodiscard]] const Grid& grid() const override { return reader_->grid(); }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override {
    return reader_->fields();
  }

  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    auto verdict = guard_.domain.check(inputs);
    if (can_fill(verdict, field, mean, sd))
      verdict = reader_->read_field(field, state, inputs, mean, sd);
    return guard_.budget->complete(verdict, inputs.data(), {}, state);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return guard_.reason(verdict, *reader_);
  }

 private:
  std::unique_ptr<FieldReader> reader_;
  Guard guard_;
};

}  // namespace

std::unique_ptr<Stepper> with_guard(std::unique_ptr<Stepper> model, const Artifact& artifact) {
  Guard guard(artifact, model->inputs());
  return std::make_unique<GuardedStepper>(std::move(model), std::move(guard));
}

std::unique_ptr<FieldReader> with_guard(std::unique_ptr<FieldReader> reader,
                                        const Artifact& artifact) {
  return std::make_unique<GuardedFields>(std::move(reader),
                                         Guard(artifact, artifact.manifest.inputs));
}

}  // namespace fieldcast
