#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/inputs.hpp"

namespace fieldcast {

/// A parsed formula, in the language of an Expression. Unlike that it needs no library, allocates
/// nothing to evaluate and serves many threads at once, so it can travel in an artifact.
class FormulaTree {
 public:
  struct Dialect {
    std::string_view locals;  ///< The letters that may stand beside the inputs. They have no value.
    /// Whether comparisons allow for rounding, and must be kept apart from numbers.
    bool of_conditions = false;
  };

  struct Node {
    enum class Kind { number, input, local, operation, choice, curve };

    Kind kind = Kind::number;
    std::string_view name;  ///< Of an operation; "negative" for a leading minus.
    double (*apply)(double, double) = nullptr;
    std::vector<int> arguments;
    double number = 0;  ///< A number's value; or what divides an operation's, unless it is zero.
    std::size_t input = 0;
    std::size_t from = 0, to = 0;  ///< Where it stands in the text.
    bool is_condition = false;
    bool reads_inputs = false;
    bool reads_locals = false;
  };

  /// Throws InputError, naming `place`, if the text cannot be read.
  FormulaTree(std::string text, std::span<const Input> inputs, const Place& place, Dialect dialect);

  /// Each after its arguments.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] const Node& root() const { return nodes_.back(); }
  [[nodiscard]] const Node& argument(const Node& node, std::size_t i) const {
    return nodes_[node.arguments[i]];
  }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string text(const Node& node) const {
    return text_.substr(node.from, node.to - node.from);
  }

  [[nodiscard]] double value(const Node& node, const double* inputs) const;

 private:
  class Parser;
  [[nodiscard]] double along_curve(const Node& node, const double* inputs) const;

  std::string text_;
  std::vector<Node> nodes_;
};

}  // namespace fieldcast
