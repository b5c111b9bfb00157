#include "runtime/validity/budgeted.hpp"

#include "runtime/format/reduced.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast {
namespace {

class BudgetedStepper final : public Stepper {
 public:
  BudgetedStepper(std::unique_ptr<Stepper> model, std::shared_ptr<const ErrorBudget> budget)
      : model_(std::move(model)), budget_(std::move(budget)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<BudgetedStepper>(model_->copy(), budget_);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return model_->inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return model_->outputs(); }
  [[nodiscard]] std::span<const double> initial_state() const override {
    return model_->initial_state();
  }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override {
    return budget_->gated(model_->step(state, inputs, seconds));
  }
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override {
    return budget_->complete(model_->read(state, inputs, estimates), inputs.data(), estimates,
                             state);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    const auto own = budget_->reason(verdict);
    return own.empty() ? model_->reason(verdict) : own;
  }

 private:
  std::unique_ptr<Stepper> model_;
  std::shared_ptr<const ErrorBudget> budget_;
};

class BudgetedFields final : public FieldReader {
 public:
  BudgetedFields(std::unique_ptr<FieldReader> reader, ErrorBudget budget)
      : reader_(std::move(reader)), budget_(std::move(budget)) {}

  [[nodiscard]] const Grid& grid() const override { return reader_->grid(); }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override {
    return reader_->fields();
  }

  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    return budget_.complete(reader_->read_field(field, state, inputs, mean, sd), inputs.data(), {},
                            state);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    const auto own = budget_.reason(verdict);
    return own.empty() ? reader_->reason(verdict) : own;
  }

 private:
  std::unique_ptr<FieldReader> reader_;
  ErrorBudget budget_;
};

}  // namespace

std::unique_ptr<Stepper> with_error_budget(std::unique_ptr<Stepper> model,
                                           const Artifact& artifact) {
  auto budget = std::make_shared<const ErrorBudget>(artifact, model->inputs(), model->outputs());
  return std::make_unique<BudgetedStepper>(std::move(model), std::move(budget));
}

std::unique_ptr<FieldReader> with_error_budget(std::unique_ptr<FieldReader> reader,
                                               const Artifact& artifact) {
  const ArtifactReader parts(artifact, artifact.manifest.at("kind").get<std::string>());
  return std::make_unique<BudgetedFields>(std::move(reader),
                                          ErrorBudget(artifact, parts.inputs(), parts.outputs()));
}

}  // namespace fieldcast
