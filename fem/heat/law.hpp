#pragma once

#include <utility>
#include <vector>

#include "core/expression.hpp"

namespace fieldcast::fem::heat {

/// A physical value: an Expression, or a table such as `{ T = [20, 800], values = [54, 27.3] }`
/// over temperature or time. A table is linear between its rows and constant beyond them.
class Law {
 public:
  explicit Law(double constant = 0) : values_{Expression(constant)} {}
  Law(const Setting& setting, std::span<const Input> inputs, std::string_view locals,
      Bounds bounds = {});

  double operator()(std::span<const double> inputs, const Locals& locals = {}) const;
  /// The value with each jump in temperature replaced by a ramp of half-width `easing`. A
  /// thermostat then settles at its set point instead of chattering.
  [[nodiscard]] double eased(std::span<const double> inputs, const Locals& locals) const;
  static constexpr double easing = 0.005;  ///< In kelvin.

  [[nodiscard]] bool uses_any(std::string_view locals) const;
  [[nodiscard]] bool uses_inputs() const;
  [[nodiscard]] bool uses_input(std::size_t index) const;
  [[nodiscard]] bool jumps_with_temperature() const { return jumps_with_temperature_; }
  [[nodiscard]] const Place& place() const { return place_; }

  /// The times of a table's rows.
  [[nodiscard]] std::span<const double> corners() const;
  /// The numbers written in a formula.
  [[nodiscard]] std::vector<double> numbers() const;
  /// See Expression::switches_in_time(). A table has none; see corners().
  [[nodiscard]] std::vector<FormulaSwitch> switches_in_time(std::span<const double> inputs,
                                                            const Locals& locals,
                                                            double duration) const;

 private:
  char variable_ = 0;  ///< A table's variable, 't' or 'T'.
  std::vector<double> keys_;
  std::vector<Expression> values_;
  bool jumps_with_temperature_ = false;
  Place place_;
};

}  // namespace fieldcast::fem::heat
