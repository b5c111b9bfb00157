#pragma once

#include <span>
#include <string>
#include <vector>

namespace fieldcast {

class Section;

/// A quantity that a study varies.
struct Input {
  std::string name;
  double low = 0;
  double high = 1;
  double nominal = 0.5;
  std::string unit;
  bool logarithmic = false;
  bool integer = false;

  /// The value a `fraction` of the way through the range, on the input's own scale.
  [[nodiscard]] double at(double fraction) const;
};

/// A quantity that a model computes.
struct Output {
  std::string name;
  std::string unit;
};

/// The `[inputs.NAME]` tables of a study, in the file's order.
[[nodiscard]] std::vector<Input> read_inputs(const Section& study);

[[nodiscard]] std::vector<double> nominal_values(std::span<const Input> inputs);

}  // namespace fieldcast
