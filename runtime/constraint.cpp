#include "runtime/constraint.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

namespace fieldcast {
namespace {

/// A point on the boundary must survive rounding, as in 0.1 + 0.2 <= 0.3.
bool nearly_equal(double a, double b) { return std::abs(a - b) < 1e-14 * std::abs(b) || a == b; }

struct Operation {
  std::string_view name;
  int rank;  ///< How tightly an operator binds; how many arguments a function takes.
  double (*apply)(double, double);
};

constexpr int comparison_rank = 3;
constexpr int power_rank = 6;

constexpr std::array<Operation, 13> infix_operations{{
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"<=", 3, [](double a, double b) -> double { return a < b || nearly_equal(a, b); }},
    {">=", 3, [](double a, double b) -> double { return a > b || nearly_equal(a, b); }},
    {"==", 3, [](double a, double b) -> double { return nearly_equal(a, b); }},
    {"!=", 3, [](double a, double b) -> double { return (a < b || a > b) && !nearly_equal(a, b); }},
    {"<", 3, [](double a, double b) -> double { return a < b; }},
    {">", 3, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"^", 6, [](double a, double b) { return std::pow(a, b); }},
}};

constexpr std::array<Operation, 10> named_operations{{
    {"abs", 1, [](double a, double) { return std::abs(a); }},
    {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
    {"exp", 1, [](double a, double) { return std::exp(a); }},
    {"log", 1, [](double a, double) { return std::log(a); }},
    {"log10", 1, [](double a, double) { return std::log10(a); }},
    {"sin", 1, [](double a, double) { return std::sin(a); }},
    {"cos", 1, [](double a, double) { return std::cos(a); }},
    {"tan", 1, [](double a, double) { return std::tan(a); }},
    {"min", 2, [](double a, double b) { return std::min(a, b); }},
    {"max", 2, [](double a, double b) { return std::max(a, b); }},
}};

}  // namespace

/// Each step reads a part of the text, and returns the index of the node that holds its value.
class Constraint::Parser {
 public:
  Parser(const std::string& text, std::span<const Input> inputs, const Place& place)
      : text_(text), rest_(text), inputs_(inputs), place_(place) {}

  std::vector<Node> parse() {
    formula(1);
    if (!rest_.empty()) fail("an operator such as <= or *");
    if (!nodes_.back().is_condition)
      throw InputError(place_, "\"{}\" compares nothing. Write one like \"a + b <= 1\".", text_);
    return std::move(nodes_);
  }

 private:
  [[noreturn]] void fail(std::string_view wanted) const {
    throw InputError(place_, "cannot read \"{}\": {} should stand at character {}.", text_, wanted,
                     text_.size() - rest_.size() + 1);
  }

  void check_size(std::size_t size) const {
    if (size >= most_nodes) throw InputError(place_, "is too long. Split it into several.");
  }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  int add(const Node& node) {
    check_size(nodes_.size());
    nodes_.push_back(node);
    return static_cast<int>(nodes_.size()) - 1;
  }

  int formula(int least_rank) {
    check_size(++formulas_);
    for (int left = operand();;) {
      const auto* found = std::find_if(
          infix_operations.begin(), infix_operations.end(),
          [&](const auto& each) { return each.rank >= least_rank && take(each.name); });
      if (found == infix_operations.end()) return left;
      const int right = formula(std::min(found->rank + 1, power_rank));
      const bool joins = found->rank < comparison_rank;
      if (nodes_[left].is_condition != joins || nodes_[right].is_condition != joins)
        throw InputError(place_,
                         "\"{}\" mixes comparisons and numbers at '{}'. Join comparisons as in "
                         "\"a < b && b < c\".",
                         text_, found->name);
      left = add({found->apply, left, right, -1, 0, found->rank <= comparison_rank});
    }
  }

  int formula_before(std::string_view end) {
    const int node = formula(1);
    if (!take(end)) fail(fmt::format("'{}'", end));
    return node;
  }

  int operand() {
    if (take("(")) return formula_before(")");
    if (take("-")) {
      const int node = formula(power_rank);
      return add({[](double a, double) { return -a; }, node, node});
    }
    if (!rest_.empty() && (std::isalpha(static_cast<unsigned char>(rest_[0])) || rest_[0] == '_'))
      return named();
    double number = 0;
    const auto read = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (read.ec != std::errc()) fail("a number or a name");
    rest_.remove_prefix(read.ptr - rest_.data());
    return add({.number = number});
  }

  int named() {
    const std::string name(rest_.begin(),
                           std::find_if(rest_.begin(), rest_.end(), [](unsigned char letter) {
                             return std::isalnum(letter) == 0 && letter != '_';
                           }));
    rest_.remove_prefix(name.size());
    std::vector<std::string> known;
    if (take("(")) {
      for (const auto& function : named_operations) {
        if (known.emplace_back(function.name) != name) continue;
        const int first = formula_before(function.rank == 2 ? "," : ")");
        return add({function.apply, first, function.rank == 2 ? formula_before(")") : first});
      }
    } else {
      if (name == "pi") return add({.number = std::numbers::pi});
      for (const auto& input : inputs_)
        if (known.emplace_back(input.name) == name)
          return add({.input = static_cast<int>(known.size()) - 1});
    }
    throw InputError(place_, "'{}' in \"{}\" is not known here. {}", name, text_,
                     suggest(name, known));
  }

  const std::string& text_;
  std::string_view rest_;
  std::span<const Input> inputs_;
  const Place& place_;
  std::vector<Node> nodes_;
  std::size_t formulas_ = 0;
};

Constraint::Constraint(std::string text, std::span<const Input> inputs, const Place& place)
    : text_(std::move(text)), nodes_(Parser(text_, inputs, place).parse()) {}

bool Constraint::holds(const double* inputs) const {
  std::array<double, most_nodes> values;
  double value = 0;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const auto& node = nodes_[i];
    values[i] = value = node.apply != nullptr ? node.apply(values[node.left], values[node.right])
                        : node.input >= 0     ? inputs[node.input]
                                              : node.number;
  }
  return value != 0;
}

}  // namespace fieldcast
