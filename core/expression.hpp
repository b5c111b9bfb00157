#pragma once

#include <array>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"

namespace fieldcast {

class Setting;
struct FormulaSwitch;

/// What an expression may depend on beside the study's inputs.
struct Locals {
  double x = 0;
  double y = 0;
  double z = 0;
  double t = 0;  ///< Time.
  double T = 0;  ///< Temperature.

  [[nodiscard]] std::array<double, 5> in_order() const { return {x, y, z, t, T}; }
};

/// The values that make physical sense for a quantity.
struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool inclusive = false;
};
inline constexpr Bounds positive{.low = 0};
inline constexpr Bounds non_negative{.low = 0, .inclusive = true};

/// False for a value that is not finite.
[[nodiscard]] bool is_within(double value, const Bounds& bounds);
/// The bounds in words, such as "above 0 and at most 1".
[[nodiscard]] std::string describe(const Bounds& bounds);

/// The temperature at each place, for formulas that use T but are given only a position.
class TemperatureField {
 public:
  virtual ~TemperatureField() = default;
  virtual double operator()(std::span<const double> inputs, const Locals& place) const = 0;
  [[nodiscard]] virtual bool uses_input(std::size_t index) const = 0;
};

/// A physical value in a study: a number, or a formula of the inputs and some of the Locals.
/// Copies share their scratch values, so use them from one thread.
class Expression {
 public:
  explicit Expression(double constant);
  Expression() : Expression(0.0) {}
  /// `locals` holds the letters of the Locals that make sense here, such as "xyz".
  /// A formula of the inputs alone is checked against `bounds` at the nominal inputs.
  Expression(const Setting& setting, std::span<const Input> inputs, std::string_view locals = "",
             Bounds bounds = {});
  /// A formula that the program has made, such as one from the text() of others.
  Expression(std::string formula, std::span<const Input> inputs, Place place,
             std::string_view locals = "");

  /// A copy that takes T from the `field`. If it uses T, it then depends on the position and on the
  /// field's inputs.
  [[nodiscard]] Expression in(std::shared_ptr<const TemperatureField> field) const;
  /// Null unless it takes T from a field.
  [[nodiscard]] const std::shared_ptr<const TemperatureField>& field() const { return field_; }

  /// Throws InputError, naming the place, if the value is not finite or is out of bounds.
  double operator()(std::span<const double> inputs, const Locals& locals = {}) const;

  /// Whether the value depends on any of the Locals whose letters are given.
  [[nodiscard]] bool uses_any(std::string_view locals) const;
  [[nodiscard]] bool uses_inputs() const;
  [[nodiscard]] bool uses_input(std::size_t index) const;
  /// The formula, or the constant with all its digits.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const Place& place() const { return place_; }
  /// The numbers written in a formula, without their signs.
  [[nodiscard]] std::vector<double> numbers() const;

  /// The formula's switching times from zero to `duration`, in order, at the position in `locals`
  /// and at any temperature. Throws InputError if there are too many to follow.
  [[nodiscard]] std::vector<FormulaSwitch> switches_in_time(std::span<const double> inputs,
                                                            const Locals& locals,
                                                            double duration) const;
  [[nodiscard]] bool may_jump_with_temperature() const;
  /// Its first jump or kink as the temperature rises from that of `locals` to `highest`.
  [[nodiscard]] FormulaSwitch corner_in_temperature(std::span<const double> inputs,
                                                    const Locals& locals, double highest) const;

 private:
  struct Formula;
  std::shared_ptr<Formula> formula_;  ///< Empty for a constant.
  std::shared_ptr<const TemperatureField> field_;
  double constant_ = 0;
  Bounds bounds_;
  Place place_;
};

}  // namespace fieldcast
