#pragma once

#include "runtime/parametric/variables.hpp"

namespace fieldcast::rom {

/// What some formulas of the inputs do over the inputs' ranges: how far each reaches, and at which
/// inputs it takes its different values. Points drawn from this meet a narrow peak as often as a
/// broad slope.
class VariableSurvey {
 public:
  using Point = std::vector<double>;

  VariableSurvey(std::span<const std::string> formulas, std::span<const Input> inputs);

  [[nodiscard]] const Variables& variables() const { return variables_; }
  [[nodiscard]] std::vector<double> values_at(const Point& point) const;

  /// One of an endless sequence that spreads over the values of both the inputs and the formulas.
  [[nodiscard]] Point sample(std::size_t index) const;
  /// One of an endless sequence of corners. Some are moved to where a formula peaks.
  [[nodiscard]] Point corner(std::size_t index) const;
  /// `point`, with those inputs moved that take a formula as far as it can go from there.
  [[nodiscard]] Point farthest_from(Point point, std::size_t variable) const;

 private:
  /// For the inputs that a formula reads, their values at one of its own.
  using Level = std::vector<std::pair<std::size_t, double>>;

  Input add_levels(const InputFormula& formula);
  static void move_to(const Level& level, Point& point);

  std::vector<Input> inputs_;
  std::vector<std::vector<Level>> levels_;  ///< For each formula, from its lowest to its highest.
  std::vector<Level> peaks_;                ///< The extremes that no corner comes near.
  Variables variables_;
};

}  // namespace fieldcast::rom
