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
  [[nodiscard]] bool uses_input(std::size_t index) const { return written_.uses_input(index); }

 private:
  struct Tolerant;
  Expression written_;
  std::shared_ptr<Tolerant> tolerant_;
};

}  // namespace fieldcast
