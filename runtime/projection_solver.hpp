#pragma once

#include <optional>

#include "core/heirs.hpp"
#include "runtime/modal_system.hpp"
#include "runtime/parametric.hpp"

namespace fieldcast {

/// A value from the leading vectors, and how much the other vectors would change it.
struct Answer {
  double value = 0;
  double error = 0;
  double doubt = 0;  ///< How far off a frequency is, if its mode was only just preferred.
};

/// Solves a parametric model's projection at one point. Only the constructors allocate.
class ProjectionSolver {
 public:
  /// `model` must outlive this. Its interpolant is not used.
  explicit ProjectionSolver(const ParametricModel& model);

  /// To be filled in, as the model's layout says, before solve().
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
  void follow_modes();
  [[nodiscard]] double reading(const ParametricOutput& output,
                               std::span<const double> amounts) const;

  const ParametricModel& model_;
  std::vector<double> numbers_;
  Pencil pencil_;
  std::vector<double> coarse_;
  std::vector<double> fine_;
  Lineage lineage_;
  std::vector<double> momentum_;
};

}  // namespace fieldcast
