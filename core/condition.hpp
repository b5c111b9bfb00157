#pragma once

#include "core/expression.hpp"

namespace fieldcast {

/// A test of a position, such as "x^2 + y^2 <= r^2". Numbers that differ only by rounding compare
/// as equal, so the points of a surface that the test names all fall on the same side of it.
/// Copies share their scratch values, so use them from one thread.
class Condition {
 public:
  Condition(const Setting& setting, std::span<const Input> inputs);

  [[nodiscard]] bool operator()(std::span<const double> inputs, const Locals& position) const;
  [[nodiscard]] bool uses_input(std::size_t index) const { return written_.uses_input(index); }

  /// How many comparisons it holds; a < b < c has two.
  [[nodiscard]] std::size_t comparisons() const;
  /// The left side less the right of every comparison: zero where they differ only by rounding,
  /// and NaN where one has no value.
  void gaps(std::span<const double> inputs, const Locals& position, std::span<double> result) const;
  /// Whether it holds when each comparison is decided by comparing its gap with zero.
  [[nodiscard]] bool operator()(std::span<const double> inputs, const Locals& position,
                                std::span<const double> gaps) const;

 private:
  struct Programs;
  Expression written_;
  std::shared_ptr<Programs> programs_;
};

}  // namespace fieldcast
