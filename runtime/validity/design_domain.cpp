#include "runtime/validity/design_domain.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "runtime/format/reduced.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {
namespace {

/// Its verdicts number the conditions after the inputs, which tells them from the model's own.
class DesignDomain {
 public:
  /// Nothing if the study rules nothing out.
  static std::optional<DesignDomain> of(const Artifact& artifact) {
    const auto& manifest = artifact.manifest;
    if (manifest.at("kind") == "surrogate" || !manifest.contains("domain")) return std::nullopt;
    const auto& domain = manifest.at("domain");
    if (!domain.contains("constraints") && !domain.contains("whole_inputs")) return std::nullopt;
    return DesignDomain(artifact, domain);
  }

  /// Passes a point of the wrong size or outside the box, for the model to say so.
  Verdict check(std::span<const double> point) {
    const auto count = box_.inputs().size();
    if (point.size() != count || box_.check(point.data()).status != Status::ok) return {};
    for (std::size_t i = 0; i < count; ++i)
      if (box_.inputs()[i].integer && std::abs(point[i] - std::round(point[i])) > 1e-9)
        return {Status::refused, Cause::outside_range, count + i, point[i]};
    std::ranges::copy(point, values_.begin());
    for (std::size_t i = 0; i < constraints_.size(); ++i)
      if (!constraints_[i].holds(values_.data()))
        return {Status::refused, Cause::outside_range, 2 * count + i};
    return {};
  }

  /// Nothing for a verdict of the model's own.
  [[nodiscard]] std::optional<std::string> reason(const Verdict& verdict) const {
    const auto count = box_.inputs().size();
    if (verdict.cause != Cause::outside_range || verdict.index < count) return std::nullopt;
    if (verdict.index < 2 * count)
      return fmt::format("input {} is {:.12g}, not a whole number",
                         box_.inputs()[verdict.index - count].name, verdict.value);
    return "the inputs break the constraint " + constraints_.at(verdict.index - 2 * count).text();
  }

 private:
  DesignDomain(const Artifact& artifact, const Json& domain) {
    auto inputs =
        ArtifactReader(artifact, artifact.manifest.at("kind").get<std::string>()).inputs();
    const auto whole = domain.value("whole_inputs", Json::array());
    for (auto& input : inputs)
      input.integer = std::count(whole.begin(), whole.end(), input.name) > 0;
    box_ = Box(inputs);
    const auto fixed = domain.value("fixed_inputs", Json::object());
    for (const auto& item : fixed.items())
      inputs.push_back({.name = item.key(), .nominal = item.value()});
    for (const auto& input : inputs) values_.push_back(input.nominal);
    for (const auto& text : domain.value("constraints", Json::array()))
      constraints_.emplace_back(text.get<std::string>(), inputs, Place{artifact.file});
  }

  Box box_;
  std::vector<Constraint> constraints_;
  std::vector<double> values_;  ///< The inputs, and then those of the study that the model fixes.
};

class StepperInDomain final : public Stepper {
 public:
  StepperInDomain(std::unique_ptr<Stepper> model, DesignDomain domain)
      : model_(std::move(model)), domain_(std::move(domain)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<StepperInDomain>(model_->copy(), domain_);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return model_->inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return model_->outputs(); }
  [[nodiscard]] std::span<const double> initial_state() const override {
    return model_->initial_state();
  }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override {
    const auto verdict = domain_.check(inputs);
    return verdict.status == Status::ok ? model_->step(state, inputs, seconds) : verdict;
  }
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override {
    const auto verdict = domain_.check(inputs);
    if (verdict.status == Status::ok) return model_->read(state, inputs, estimates);
    std::ranges::fill(estimates, no_estimate);
    return verdict;
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    const auto own = domain_.reason(verdict);
    return own ? *own : model_->reason(verdict);
  }

 private:
  std::unique_ptr<Stepper> model_;
  DesignDomain domain_;
};

class FieldsInDomain final : public FieldReader {
 public:
  FieldsInDomain(std::unique_ptr<FieldReader> reader, DesignDomain domain)
      : reader_(std::move(reader)), domain_(std::move(domain)) {}

  [[nodiscard]] const Grid& grid() const override { return reader_->grid(); }
  [[nodiscard]] const std::vector<FieldLayout>& fields() const override {
    return reader_->fields();
  }

  Verdict read_field(std::size_t field, std::span<const double> state,
                     std::span<const double> inputs, std::span<double> mean,
                     std::span<double> sd) override {
    const auto verdict = domain_.check(inputs);
    if (!can_fill(verdict, field, mean, sd)) return verdict;
    return reader_->read_field(field, state, inputs, mean, sd);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    const auto own = domain_.reason(verdict);
    return own ? *own : reader_->reason(verdict);
  }

 private:
  std::unique_ptr<FieldReader> reader_;
  DesignDomain domain_;
};

}  // namespace

void record_design_domain(Artifact& artifact, std::span<const Input> study_inputs,
                          std::span<const Constraint> constraints) {
  auto& manifest = artifact.manifest;
  const auto own = manifest.at("inputs");
  for (const auto& input : study_inputs) {
    const bool is_own = std::any_of(
        own.begin(), own.end(), [&](const Json& entry) { return entry.at("name") == input.name; });
    if (is_own && input.integer) manifest["domain"]["whole_inputs"].push_back(input.name);
    if (!is_own) manifest["domain"]["fixed_inputs"][input.name] = input.nominal;
  }
  for (const auto& constraint : constraints)
    manifest["domain"]["constraints"].push_back(constraint.text());
}

std::unique_ptr<Stepper> within_design_domain(std::unique_ptr<Stepper> model,
                                              const Artifact& artifact) {
  auto domain = DesignDomain::of(artifact);
  if (!domain) return model;
  return std::make_unique<StepperInDomain>(std::move(model), std::move(*domain));
}

std::unique_ptr<FieldReader> within_design_domain(std::unique_ptr<FieldReader> reader,
                                                  const Artifact& artifact) {
  auto domain = DesignDomain::of(artifact);
  if (!domain) return reader;
  return std::make_unique<FieldsInDomain>(std::move(reader), std::move(*domain));
}

}  // namespace fieldcast
