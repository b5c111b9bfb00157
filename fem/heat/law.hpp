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

  [[nodiscard]] bool uses_any(std::string_view locals) const;
  [[nodiscard]] bool uses_inputs() const;
  [[nodiscard]] const Place& place() const { return place_; }

  /// The times of a table's rows.
  [[nodiscard]] std::span<const double> corners() const;
  /// The numbers written in a formula. Any of them may be a time at which something happens.
  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

 private:
  char variable_ = 0;  ///< Of a table.
  std::vector<double> keys_;
  std::vector<Expression> values_;
  std::vector<double> numbers_;
  Place place_;
};

}  // namespace fieldcast::fem::heat
