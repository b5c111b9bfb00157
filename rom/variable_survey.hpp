#pragma once

#include "runtime/parametric/variables.hpp"

namespace fieldcast::rom {

/// Finds the range of each of some formulas of the inputs, and points at which it takes values
/// across that range. Its samples thus hit a narrow peak as often as a broad slope.
class VariableSurvey {
 public:
  using Point = std::vector<double>;

  VariableSurvey(std::span<const std::string> formulas, std::span<const Input> inputs);

  [[nodiscard]] const Variables& variables() const { return variables_; }
  [[nodiscard]] std::vector<double> values_at(const Point& point) const;

  /// A point of a sequence that covers the ranges of both the inputs and the formulas.
  [[nodiscard]] Point sample(std::size_t index) const;
  /// A quasi-random corner of the input ranges. Some are moved to the peak of a formula.
  [[nodiscard]] Point corner(std::size_t index) const;
  /// Moves `point` so that a formula takes the extreme that is farthest from its present value.
  [[nodiscard]] Point farthest_from(Point point, std::size_t variable) const;

 private:
  /// The (input, value) pairs that give a formula one particular value.
  using Level = std::vector<std::pair<std::size_t, double>>;

  Input add_levels(const InputFormula& formula);
  static void move_to(const Level& level, Point& point);

  std::vector<Input> inputs_;
  std::vector<std::vector<Level>> levels_;  ///< For each formula, from its lowest to its highest.
  std::vector<Level> peaks_;  ///< The extremes that lie well beyond the values at the corners.
  Variables variables_;
};

}  // namespace fieldcast::rom
