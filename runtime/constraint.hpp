#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"

namespace fieldcast {

/// A condition between inputs, such as "wall < diameter / 20". Unlike an Expression it needs no
/// library, allocates nothing and serves many threads at once, so it can travel in an artifact.
class Constraint {
 public:
  /// Throws InputError, naming `place`, unless `text` is a comparison of formulas of the inputs.
  Constraint(std::string text, std::span<const Input> inputs, const Place& place);

  /// False also where a formula has no value.
  [[nodiscard]] bool holds(const double* inputs) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  class Parser;
  /// An operation on the values of earlier nodes; without one, an input or else a number.
  struct Node {
    double (*apply)(double, double) = nullptr;
    int left = -1;
    int right = -1;
    int input = -1;
    double number = 0;
    bool is_condition = false;
  };
  static constexpr std::size_t most_nodes = 256;

  std::string text_;
  std::vector<Node> nodes_;
};

}  // namespace fieldcast
