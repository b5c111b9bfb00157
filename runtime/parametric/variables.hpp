#pragma once

#include "core/json.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast {

/// The formulas of the inputs through which they act on a reduced model.
class Variables {
 public:
  Variables() = default;
  /// Makes each input a variable of its own.
  explicit Variables(std::vector<Input> inputs) : ranges_(std::move(inputs)) {}
  /// The name of each of `ranges` is a formula of `inputs`, and its range is that formula's.
  Variables(std::vector<Input> ranges, std::span<const Input> inputs, const Place& place = {});
  /// The inverse of record().
  [[nodiscard]] static Variables read(const Json& record, std::span<const Input> inputs,
                                      const Place& place);
  [[nodiscard]] Json record() const;

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  [[nodiscard]] const std::vector<Input>& ranges() const { return ranges_; }

  void evaluate(const double* inputs, double* values) const;
  /// Evaluates the variables on scales from -1 to 1. Returns the first that is clearly out of its
  /// range, or else size(). One that is not finite is out of range, and is set to 0.
  [[nodiscard]] std::size_t centre(const double* inputs, double* values) const;

 private:
  std::vector<Input> ranges_;
  std::vector<InputFormula> formulas_;
};

}  // namespace fieldcast
