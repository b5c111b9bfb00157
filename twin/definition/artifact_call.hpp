#pragma once

#include "twin/definition/formula.hpp"
#include "twin/definition/sources.hpp"

namespace fieldcast::twin {

/// A published model inside another: `use` names it, and `inputs` has a formula for each input.
class ArtifactCall {
 public:
  ArtifactCall(const Section& section, Sources& sources, Scope& scope, const Site& site);

  [[nodiscard]] const std::vector<Formula>& formulas() const { return formulas_; }

  void restart();
  /// Evaluates the input formulas, whose values step() and read() then use.
  void sample();
  Quality step(double seconds);
  Quality read();

  /// NaN after a refusal.
  [[nodiscard]] double output(std::size_t index) const { return estimates_[index].mean; }
  [[nodiscard]] const std::vector<Output>& outputs() const { return stepper_->outputs(); }

  std::vector<double> state;  ///< Empty for a steady model.
  std::vector<double> inputs;
  /// The inputs held from the last sample, for a caller that steps with a zero-order hold.
  std::vector<double> held;

 private:
  [[nodiscard]] Quality quality_of(const Verdict& verdict) const;

  std::string name_;
  std::unique_ptr<Stepper> stepper_;
  std::vector<Formula> formulas_;
  std::vector<Estimate> estimates_;
};

}  // namespace fieldcast::twin
