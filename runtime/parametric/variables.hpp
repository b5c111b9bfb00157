#pragma once

#include "core/json.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast {

/// The formulas of the inputs through which they act on a reduced model.
class Variables {
 public:
  Variables() = default;
  /// The inputs themselves.
  explicit Variables(std::vector<Input> inputs) : ranges_(std::move(inputs)) {}
  /// Each of `ranges` has a formula of `inputs` for its name, and the values that this takes.
  Variables(std::vector<Input> ranges, std::span<const Input> inputs, const Place& place = {});
  /// From what record() gave.
  [[nodiscard]] static Variables read(const Json& record, std::span<const Input> inputs,
                                      const Place& place);
  [[nodiscard]] Json record() const;

  [[nodiscard]] std::size_t size() const { return ranges_.size(); }
  [[nodiscard]] const std::vector<Input>& ranges() const { return ranges_; }

  void evaluate(const double* inputs, double* values) const;
  /// The same on scales that run from -1 to 1 over the ranges. Returns the first variable that is
  /// clearly beyond its range, or has no value and is taken as 0; or else size().
  [[nodiscard]] std::size_t centre(const double* inputs, double* values) const;

 private:
  std::vector<Input> ranges_;
  std::vector<InputFormula> formulas_;
};

}  // namespace fieldcast
