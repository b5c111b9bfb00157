#pragma once

#include "core/expression.hpp"

namespace fieldcast {

/// A test of a position, such as "x^2 + y^2 <= r^2". Numbers that differ only by rounding compare
/// as equal, so the points of a surface that the test names all fall on the same side of it.
/// Copies share one parser, so use them from one thread.
class Condition {
 public:
  Condition(const Setting& setting, std::span<const Input> inputs);

  [[nodiscard]] bool operator()(std::span<const double> inputs, const Locals& position) const;
  /// How many comparisons it holds.
  [[nodiscard]] std::size_t comparisons() const;
  /// The left side less the right of every comparison; 0 where they differ only by rounding.
  void gaps(std::span<const double> inputs, const Locals& position, std::span<double> result) const;
  /// Whether it holds when each comparison goes by the sign of its entry in `gaps`.
  [[nodiscard]] bool operator()(std::span<const double> inputs, const Locals& position,
                                std::span<const double> gaps) const;
  [[nodiscard]] bool uses_input(std::size_t index) const { return written_.uses_input(index); }

 private:
  struct Tolerant;
  Expression written_;
  std::shared_ptr<Tolerant> tolerant_;
};

}  // namespace fieldcast
