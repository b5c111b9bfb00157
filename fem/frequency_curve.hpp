#pragma once

#include <vector>

#include "core/expression.hpp"
#include "core/section.hpp"

namespace fieldcast::fem {

/// A value that varies with the frequency: a number, a formula of `f` in hertz and of the inputs,
/// or a table of `[frequency, value]` rows, between which it is straight on logarithmic axes.
class FrequencyCurve {
 public:
  /// What a table gives outside its frequencies.
  enum class Beyond { zero, held };

  FrequencyCurve(const Setting& setting, std::span<const Input> inputs, Beyond beyond,
                 Bounds bounds = non_negative);

  double operator()(std::span<const double> inputs, double hertz) const;
  /// The frequencies of its jumps, kinks and narrow peaks, up to `highest`. All of a table's.
  [[nodiscard]] std::vector<double> corners(std::span<const double> inputs, double highest) const;
  [[nodiscard]] bool is_table() const { return !rows_.empty(); }
  /// The first and last frequency of a table.
  [[nodiscard]] std::array<Expression, 2> ends() const {
    return {rows_.front()[0], rows_.back()[0]};
  }
  [[nodiscard]] bool uses_input(std::size_t index) const;
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  Place place_;
  Beyond beyond_;
  Expression formula_;  ///< Of the inputs, and then of the frequency.
  Expression in_time_;  ///< The same with `t` for `f`, so that its switches can be found.
  std::vector<std::array<Expression, 2>> rows_;
};

}  // namespace fieldcast::fem
