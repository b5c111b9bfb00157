#pragma once

#include "runtime/modal/modal_system.hpp"
#include "runtime/parallel/lanes.hpp"
#include "runtime/stepper.hpp"
#include "runtime/validity/domain.hpp"

namespace fieldcast {

/// Steps a modal system exactly. Its state is every oscillator's position, then every velocity.
class ModalStepper final : public Stepper {
 public:
  explicit ModalStepper(ModalSystem system);
  explicit ModalStepper(const Artifact& artifact) : ModalStepper(read_modal_system(artifact)) {}

  [[nodiscard]] std::unique_ptr<Stepper> copy() const override {
    return std::make_unique<ModalStepper>(*this);
  }
  [[nodiscard]] const std::vector<Input>& inputs() const override { return system_.inputs; }
  [[nodiscard]] const std::vector<Output>& outputs() const override { return system_.outputs; }
  [[nodiscard]] std::span<const double> initial_state() const override {
    return system_.initial_state;
  }

  Verdict step(std::span<double> state, std::span<const double> inputs, double seconds) override;
  Verdict read(std::span<const double> state, std::span<const double> inputs,
               std::span<Estimate> estimates) override;
  [[nodiscard]] std::string reason(const Verdict& verdict) const override;

  /// Lets `alter` give the system other values, though no other sizes.
  void change(const auto& alter) {
    alter(system_);
    tabulate();
  }

 private:
  /// The system's numbers, laid out for vector loops.
  struct Tables {
    Box box;
    Rows loads;
    std::vector<double> kept;           ///< One for a mode that is kept, else zero.
    std::vector<double> flexibilities;  ///< 1 / eigenvalue for a truncated mode, else zero.
    std::vector<Rows> sensors;
    bool has_rates = false;
  };
  void tabulate();

  /// Checks the arguments, and sets forces_.
  [[nodiscard]] Verdict load(std::span<const double> state, std::span<const double> inputs);
  [[nodiscard]] Verdict find_drives(std::span<const double> inputs);
  void find_motions(std::span<const double> state);
  void find_rates(std::span<const double> state);

  ModalSystem system_;
  Tables tables_;
  std::vector<double> drives_;  ///< The values of the system's formulas.
  AlignedVector forces_;
  /// A row for each derivative: what each mode adds to an answer, and to the variance of its error.
  Rows motions_;
  Rows variances_;
};

}  // namespace fieldcast
