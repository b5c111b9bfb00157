#pragma once

#include "core/formula_program.hpp"

namespace fieldcast {

/// A condition between inputs, such as "wall < diameter / 20". It can travel in an artifact.
class Constraint {
 public:
  /// Throws InputError, naming `place`, unless `text` is a comparison of formulas of the inputs.
  Constraint(std::string text, std::span<const Input> inputs, const Place& place);

  /// A formula that has no value is neither above nor below any other.
  [[nodiscard]] bool holds(const double* inputs) const {
    // A point on the boundary must survive rounding, as in 0.1 + 0.2 <= 0.3.
    return program_(inputs, nullptr, 1e-14) != 0;
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  FormulaProgram program_;
};

}  // namespace fieldcast
