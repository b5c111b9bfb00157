#pragma once

#include "runtime/stepper.hpp"

namespace fieldcast {

/// A surrogate as a model with an empty state.
class SteadySurrogate final : public Stepper {
 public:
  explicit SteadySurrogate(const Artifact& artifact) : predictor_(artifact) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<SteadySurrogate>(*this);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return predictor_.inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return predictor_.outputs(); }
  [[nodiscard]] std::span<const double> initial_state() const override { return {}; }

  Verdict step(std::span<double> /*state*/, std::span<const double> inputs,
               double /*seconds*/) override {
    return predictor_.check(inputs);
  }
  Verdict read(std::span<const double> /*state*/, std::span<const double> inputs,
               std::span<Estimate> estimates) override {
    return predictor_.predict(inputs, estimates);
  }
  [[nodiscard]] std::string reason(const Verdict& verdict) const override {
    return predictor_.reason(verdict);
  }

  [[nodiscard]] const Predictor& predictor() const { return predictor_; }

 private:
  Predictor predictor_;
};

}  // namespace fieldcast
