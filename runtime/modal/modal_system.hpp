#pragma once

#include <complex>
#include <vector>

#include "runtime/modal/oscillators.hpp"
#include "runtime/parametric/variables.hpp"

namespace fieldcast {

struct Artifact;

/// How an output follows from the modes.
struct ModalSensor {
  /// The output's value in each mode. With several rows, the output is the norm of their values.
  std::vector<double> rows;
  int derivative = 0;       ///< 1 for a velocity, 2 for an acceleration.
  double spread_limit = 0;  ///< A greater estimated error makes an answer `uncertain`.
  double margin = 1;        ///< The safety factor on the truncated modes' motion in that estimate.
  double least_sd = 0;      ///< The error due to the solvers' tolerances.
  /// The feedthrough matrix: for each row, a value for each drive and then a constant. An
  /// accelerometer on a shaken base needs it. Empty if it is all zero.
  std::vector<double> direct;
};

/// A steady oscillation, as a complex amplitude, and the estimated size of its error.
struct Harmonic {
  std::complex<double> value;
  double error = 0;
};

/// A linear structure in state-space form. The first `kept` oscillators are its lowest modes. The
/// others are residual vectors for the truncated modes: their static deflection corrects each
/// answer, and their motion about that deflection estimates its error.
struct ModalSystem {
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<ModalSensor> sensors;  ///< One for each output.
  Oscillators modes;
  std::size_t kept = 0;
  /// A row of modal forces for a unit of each of drives(), and a last row for the constant loads.
  std::vector<double> loads;
  std::vector<double> initial_state;
  double band = 0;                  ///< The highest frequency at which it answers, in hertz.
  std::size_t shapes_per_load = 2;  ///< The number of residual vectors for each load.
  Variables formulas;               ///< Empty if the loads are linear in the inputs.

  /// What the loads are linear in: the inputs, or else the study's formulas of them.
  [[nodiscard]] const std::vector<Input>& drives() const {
    return formulas.size() > 0 ? formulas.ranges() : inputs;
  }

  /// Whether an output is a signed value, rather than a norm such as the von Mises stress.
  [[nodiscard]] bool linear(std::size_t output) const {
    return sensors[output].rows.size() == modes.size();
  }

  /// The modal forces at those values of drives().
  void forces(std::span<const double> values, std::span<double> result) const;

  /// The response of one of a sensor's rows to a unit of one drive. It does not check the band.
  [[nodiscard]] Harmonic response(std::size_t output, std::size_t drive, double hertz,
                                  std::size_t row = 0) const;
};

[[nodiscard]] Artifact to_artifact(const ModalSystem& system);

/// Throws InputError if the artifact is damaged or holds another kind of model.
[[nodiscard]] ModalSystem read_modal_system(const Artifact& artifact);

}  // namespace fieldcast
