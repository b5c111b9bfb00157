#pragma once

#include <optional>

#include "core/mode_tracker.hpp"
#include "runtime/modal/modal_system.hpp"
#include "runtime/parametric/parametric.hpp"

namespace fieldcast {

/// A value from the leading vectors, and how much the other vectors would change it.
struct Answer {
  double value = 0;
  double error = 0;
  double bound = 0;  ///< On the error that all the vectors leave, if the model has a residual.
  double doubt = 0;  ///< How far off a frequency is, if its mode was only just preferred.
};

/// Solves a parametric model's projection at one point. Only the constructors allocate.
class ProjectionSolver {
 public:
  /// `model` must outlive this.
  explicit ProjectionSolver(const ParametricModel& model);

  /// Sums the model's terms. False if one of its formulas has no value at these inputs.
  [[nodiscard]] bool move_to(std::span<const double> inputs);
  /// As the model's layout says. Without move_to(), they are the caller's to set before solve().
  [[nodiscard]] std::span<double> numbers() { return numbers_; }
  /// False if they describe no structure. Ends with deflect(0), if there is a load.
  [[nodiscard]] bool solve();

  void deflect(std::size_t load);
  /// The amounts of the leading vectors under the last load.
  [[nodiscard]] std::span<const double> deflection() const { return coarse_; }

  /// How much the other vectors would change those amounts, relative to their size.
  [[nodiscard]] double deflection_error() const;

  /// Nothing for a frequency whose mode cannot be followed.
  [[nodiscard]] std::optional<Answer> answer(const ParametricOutput& output);
  /// The rank of the mode that continues one of the reference modes.
  [[nodiscard]] std::optional<int> heir(int mode) const;
  [[nodiscard]] const Pencil& pencil() const { return pencil_; }

  /// Of a dynamic model: a system of the right sizes, and then its values at this point.
  [[nodiscard]] ModalSystem blank_system() const;
  void describe(ModalSystem& system) const;

 private:
  void condense();
  void follow_modes();
  [[nodiscard]] double reading_bound(const ParametricOutput& output);
  /// As a share of the eigenvalue.
  [[nodiscard]] double mode_bound(int rank);
  [[nodiscard]] double reading(const ParametricOutput& output,
                               std::span<const double> amounts) const;

  const ParametricModel& model_;
  std::vector<double> numbers_;
  Pencil pencil_;
  std::vector<double> coarse_;
  std::vector<double> fine_;
  ModeTracker lineage_;
  std::vector<double> momentum_;
  std::vector<double> factors_;
  std::vector<double> place_;  ///< The inputs on the model's axes.
  std::vector<double> table_;
  std::vector<double>
      auxiliary_;  ///< The deflection under a gauge's adjoint load or a mode's inertia.
  std::vector<double> residual_;
  double energy_error_ = 0;  ///< A bound on that of `fine_`.
};

}  // namespace fieldcast
