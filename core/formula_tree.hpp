#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/formula_operations.hpp"

namespace fieldcast {

/// The syntax of a formula, in the one language of studies, constraints, twins and artifacts. What
/// its names stand for is up to its owner. "a < b < c" is held as "a < b && b < c", with one `b`.
class FormulaTree {
 public:
  struct Node {
    FormulaOperation operation = FormulaOperation::number;
    std::vector<int> arguments;
    double number = 0;
    std::string name;              ///< Set for a name or a call.
    std::size_t from = 0, to = 0;  ///< Where it stands in the text, with its brackets.
    bool is_bracketed = false;
  };

  /// Whether the owner has a function of that name, which then hides any of the language's own.
  using OwnsFunction = std::function<bool(const std::string&)>;

  /// Throws InputError, naming `place`, if the text cannot be read.
  FormulaTree(std::string text, const Place& place, const OwnsFunction& owns = {});

  /// The nodes in postfix order, which is the order of evaluation.
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] const Node& root() const { return nodes_.back(); }
  [[nodiscard]] const Node& argument(const Node& node, std::size_t i) const {
    return nodes_[node.arguments[i]];
  }
  [[nodiscard]] std::size_t index_of(const Node& node) const { return &node - nodes_.data(); }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string text(const Node& node) const {
    return text_.substr(node.from, node.to - node.from);
  }

  /// The names of values, each once, in the text's order. `pi` is a number.
  [[nodiscard]] std::vector<std::string> names() const;
  /// The numbers written in it, without their signs.
  [[nodiscard]] std::vector<double> numbers() const;

 private:
  class Parser;

  std::string text_;
  std::vector<Node> nodes_;
};

}  // namespace fieldcast
