#pragma once

#include <optional>

#include "core/formula_program.hpp"

namespace fieldcast {

/// A study's formula of its inputs alone, as an artifact evaluates it.
class InputFormula {
 public:
  /// Throws InputError, naming `place`, if the text cannot be read.
  InputFormula(std::string text, std::span<const Input> inputs, const Place& place = {})
      : text_(std::move(text)), program_(FormulaTree(text_, place), inputs, place) {}

  /// Allocates nothing, and serves many threads at once. The value may not be finite.
  double operator()(const double* inputs) const { return program_(inputs); }

  [[nodiscard]] bool uses_input(std::size_t index) const { return program_.uses_input(index); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  FormulaProgram program_;
};

/// Whether a formula is linear in the inputs by its syntax. Sampling could not prove that.
[[nodiscard]] bool is_linear(std::string text, std::span<const Input> inputs,
                             const Place& place = {});

/// A formula with the nominal values of the `fixed` inputs in place of their names.
[[nodiscard]] std::string with_inputs_fixed(std::string text, std::span<const Input> inputs,
                                            std::span<const Input> fixed, const Place& place = {});

/// The largest parts of a formula that read the inputs but not the place, time or temperature. The
/// inputs act through these alone. Those of "F * w * sin(x) / L" are "F * w" and "1/(L)".
[[nodiscard]] std::vector<std::string> input_parts(std::string text, std::span<const Input> inputs,
                                                   const Place& place = {});

/// A product of two formulas: one of the inputs alone, and one that reads none of them.
struct AffineTerm {
  std::string coefficient;
  std::string shape;
};

/// The affine decomposition of a formula, with distinct coefficients. Returns nothing for a formula
/// that has none, such as "exp(a * x)".
[[nodiscard]] std::optional<std::vector<AffineTerm>> affine_terms(std::string text,
                                                                  std::span<const Input> inputs,
                                                                  const Place& place = {});

}  // namespace fieldcast
