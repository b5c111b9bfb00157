#pragma once

#include "runtime/formula_tree.hpp"

namespace fieldcast {

/// A condition between inputs, such as "wall < diameter / 20". It can travel in an artifact.
class Constraint {
 public:
  /// Throws InputError, naming `place`, unless `text` is a comparison of formulas of the inputs.
  Constraint(std::string text, std::span<const Input> inputs, const Place& place);

  /// False also where a formula has no value.
  [[nodiscard]] bool holds(const double* inputs) const {
    return tree_.value(tree_.root(), inputs) != 0;
  }
  [[nodiscard]] const std::string& text() const { return tree_.text(); }

 private:
  FormulaTree tree_;
};

}  // namespace fieldcast
