#pragma once

#include "runtime/components/components.hpp"
#include "runtime/parametric/pencil.hpp"
#include "runtime/stepper.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

/// Puts a structure together from one variant of each component in a library, and solves it.
class ComponentAssembly final : public Stepper {
 public:
  explicit ComponentAssembly(ComponentLibrary library);
  explicit ComponentAssembly(const Artifact& artifact)
      : ComponentAssembly(read_component_library(artifact)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<ComponentAssembly>(*this);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return box_.inputs(); }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return library_->outputs; }
  [[nodiscard]] std::span<const double> initial_state() const override { return {}; }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override;
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override;
  [[nodiscard]] std::string reason(const Verdict& verdict) const override;

  [[nodiscard]] const ComponentLibrary& library() const { return *library_; }
  /// Solves with one variant of each component. The result is empty if the structure is unstable.
  /// The frequencies cost far more than the gauges, and are updated only on request.
  [[nodiscard]] std::span<const double> solve(std::span<const std::size_t> variants,
                                              bool frequencies);

 private:
  /// Checks the inputs, and converts them to variants_.
  [[nodiscard]] Verdict choose(std::span<const double> state, std::span<const double> inputs);
  void add(const Component& component, std::size_t chosen);

  std::shared_ptr<const ComponentLibrary> library_;
  Box box_;
  Pencil pencil_;
  std::vector<std::size_t> variants_;
  Variant sum_;
  std::vector<double> values_;
};

}  // namespace fieldcast
