#pragma once

#include <optional>

#include "core/mode_tracker.hpp"
#include "runtime/modal/modal_system.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast {

/// A value from the leading vectors, and how much the other vectors would change it.
struct ProjectedOutput {
  double value = 0;
  double error = 0;
  double bound = 0;      ///< The residual bound on the whole basis's error, if the model has one.
  double ambiguity = 0;  ///< The gap to another frequency, if mode tracking was a close call.
};

/// Solves a parametric model's projection at one point. Only the constructors allocate.
class ProjectionSolver {
 public:
  /// `model` must outlive this.
  explicit ProjectionSolver(const ParametricModel& model);

  /// Sums the model's terms. False if one of its formulas has no value at these inputs.
  [[nodiscard]] bool move_to(std::span<const double> inputs);
  /// The flat array that ProjectionLayout describes. A caller may set it in place of move_to().
  [[nodiscard]] std::span<double> numbers() { return numbers_; }
  /// Returns false if the structure is unstable. Also calls deflect(0), if there is a load.
  [[nodiscard]] bool solve();

  void deflect(std::size_t load);
  /// The coordinates of the leading vectors under the last load.
  [[nodiscard]] std::span<const double> deflection() const { return coarse_; }

  /// The relative change that the other vectors would make to those coordinates.
  [[nodiscard]] double deflection_error() const;

  /// Returns nothing for a frequency whose mode cannot be tracked.
  [[nodiscard]] std::optional<ProjectedOutput> answer(const ParametricOutput& output);
  /// The rank of the mode that continues one of the reference modes.
  [[nodiscard]] std::optional<int> tracked_mode(int mode) const;
  [[nodiscard]] const Pencil& pencil() const { return pencil_; }

  /// For a dynamic model, blank_system() allocates a modal system, and describe() fills it in.
  [[nodiscard]] ModalSystem blank_system() const;
  void describe(ModalSystem& system) const;

 private:
  void condense();
  void track_modes();
  [[nodiscard]] double reading_bound(const ParametricOutput& output);
  /// The residual bound on an eigenvalue's relative error.
  [[nodiscard]] double mode_bound(int rank);
  [[nodiscard]] double reading(const ParametricOutput& output,
                               std::span<const double> amplitudes) const;

  const ParametricModel& model_;
  std::vector<double> numbers_;
  Pencil pencil_;
  std::vector<double> coarse_;
  std::vector<double> fine_;
  ModeTracker tracker_;
  std::vector<double> momentum_;
  std::vector<double> factors_;
  std::vector<double> place_;  ///< The inputs on the model's axes.
  std::vector<double> table_;
  std::vector<double> auxiliary_;  ///< The adjoint or the inertial deflection.
  std::vector<double> residual_;
  double energy_error_ = 0;  ///< A bound on the energy-norm error of `fine_`.
};

}  // namespace fieldcast
