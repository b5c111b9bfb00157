#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/formula_tree.hpp"
#include "core/inputs.hpp"

namespace fieldcast {

/// Where a program finds a value.
struct FormulaOperand {
  enum class Kind : std::uint8_t { address, input, local, constant, temporary };

  static FormulaOperand at(const double* value) {
    return {Kind::address, reinterpret_cast<std::uintptr_t>(value)};
  }
  static FormulaOperand item(Kind kind, std::size_t index) {
    return {kind, index * sizeof(double)};
  }
  [[nodiscard]] std::size_t index() const { return offset / sizeof(double); }

  Kind kind = Kind::constant;
  std::uintptr_t offset = 0;  ///< In bytes, from the first value of its kind.
};

/// The letters of the locals, in the order in which a program takes them.
inline constexpr std::string_view local_letters = "xyztT";

/// What a name in `tree` means in a study: one of the `inputs`, or else one of the `locals`.
/// Throws InputError if it is neither.
[[nodiscard]] FormulaOperand find_operand(const FormulaTree& tree, const std::string& name,
                                          std::span<const Input> inputs, std::string_view locals,
                                          const Place& place);

/// A formula compiled to bytecode for an accumulator machine. Evaluation does not allocate, and is
/// thread-safe.
class FormulaProgram {
 public:
  /// Returns the operand that holds the value of a name or a call. It may override any other node
  /// too.
  using Bind = std::function<std::optional<FormulaOperand>(const FormulaTree::Node&)>;

  /// Compiles the subtree of `tree` under `root`.
  FormulaProgram(const FormulaTree& tree, const FormulaTree::Node& root, const Bind& bind,
                 const Place& place);
  /// A whole formula of the `inputs` alone.
  FormulaProgram(const FormulaTree& tree, std::span<const Input> inputs, const Place& place);

  /// `rounding` is as for an OperationRule. The value may not be finite.
  double operator()(const double* inputs, const double* locals = nullptr,
                    double rounding = 0) const {
    return (this->*run_)(inputs, locals, rounding);
  }

  [[nodiscard]] bool uses_input(std::size_t index) const;

 private:
  class Compiler;

  enum class Code : std::uint8_t {
    multiply,
    line,  ///< ((value + a) * b + c) / d, for four constants.
    add,
    subtract,
    take_from,
    divide,
    load,
    store,
    divide_into,
    square,
    less,
    at_most,
    greater,
    at_least,
    both,
    either,
    apply,
    apply_reversed,
    curve,
    checked_curve,
    skip_unless,
    skip,
  };
  struct Step {
    Code code;
    std::uint32_t count = 0;  ///< The steps to skip, or the values of a curve.
    FormulaOperand operand;
    OperationRule::Apply apply = nullptr;
  };

  template <std::size_t Temporaries>
  double run(const double* inputs, const double* locals, double rounding) const;
  /// The fast path for an affine function of one variable, which many formulas are.
  double run_line(const double* inputs, const double* locals, double rounding) const;

  std::vector<Step> steps_;  ///< The first step is always a load.
  std::vector<double> constants_{0};
  double (FormulaProgram::*run_)(const double*, const double*, double) const = nullptr;
};

}  // namespace fieldcast
