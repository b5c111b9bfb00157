#include "runtime/formula_tree.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <numbers>

namespace fieldcast {
namespace {

/// A point on the boundary must survive rounding, as in 0.1 + 0.2 <= 0.3.
bool nearly_equal(double a, double b) { return std::abs(a - b) < 1e-14 * std::abs(b) || a == b; }

struct Operation {
  std::string_view name;
  int rank;  ///< How tightly an operator binds; how many arguments a function takes.
  double (*apply)(double, double);
  double (*apply_loosely)(double, double) = apply;
};

constexpr int comparison_rank = 3;
constexpr int power_rank = 6;
constexpr int any_count = 0;

constexpr std::array<Operation, 13> infix_operations{{
    {"||", 1, [](double a, double b) -> double { return a != 0 || b != 0; }},
    {"&&", 2, [](double a, double b) -> double { return a != 0 && b != 0; }},
    {"<=", 3, [](double a, double b) -> double { return a <= b; },
     [](double a, double b) -> double { return a < b || nearly_equal(a, b); }},
    {">=", 3, [](double a, double b) -> double { return a >= b; },
     [](double a, double b) -> double { return a > b || nearly_equal(a, b); }},
    {"==", 3, [](double a, double b) -> double { return a == b; },
     [](double a, double b) -> double { return nearly_equal(a, b); }},
    {"!=", 3, [](double a, double b) -> double { return a != b; },
     [](double a, double b) -> double { return (a < b || a > b) && !nearly_equal(a, b); }},
    {"<", 3, [](double a, double b) -> double { return a < b; }},
    {">", 3, [](double a, double b) -> double { return a > b; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return a / b; }},
    {"^", 6, [](double a, double b) { return std::pow(a, b); }},
}};

constexpr std::array<Operation, 30> named_operations{{
    {"abs", 1, [](double a, double) { return std::abs(a); }},
    {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
    {"exp", 1, [](double a, double) { return std::exp(a); }},
    {"log", 1, [](double a, double) { return std::log(a); }},
    {"ln", 1, [](double a, double) { return std::log(a); }},
    {"log2", 1, [](double a, double) { return std::log(a) / std::numbers::ln2; }},
    {"log10", 1, [](double a, double) { return std::log10(a); }},
    {"sin", 1, [](double a, double) { return std::sin(a); }},
    {"cos", 1, [](double a, double) { return std::cos(a); }},
    {"tan", 1, [](double a, double) { return std::tan(a); }},
    {"asin", 1, [](double a, double) { return std::asin(a); }},
    {"acos", 1, [](double a, double) { return std::acos(a); }},
    {"atan", 1, [](double a, double) { return std::atan(a); }},
    {"sinh", 1, [](double a, double) { return std::sinh(a); }},
    {"cosh", 1, [](double a, double) { return std::cosh(a); }},
    {"tanh", 1, [](double a, double) { return std::tanh(a); }},
    {"asinh", 1, [](double a, double) { return std::asinh(a); }},
    {"acosh", 1, [](double a, double) { return std::acosh(a); }},
    {"atanh", 1, [](double a, double) { return std::atanh(a); }},
    {"sign", 1, [](double a, double) { return a < 0 ? -1.0 : static_cast<double>(a > 0); }},
    {"rint", 1, [](double a, double) { return std::floor(a + 0.5); }},
    {"floor", 1, [](double a, double) { return std::floor(a); }},
    {"ceil", 1, [](double a, double) { return std::ceil(a); }},
    {"atan2", 2, [](double a, double b) { return std::atan2(a, b); }},
    {"mod", 2, [](double a, double b) { return a - b * std::floor(a / b); }},
    {"min", any_count, [](double a, double b) { return std::min(a, b); }},
    {"max", any_count, [](double a, double b) { return std::max(a, b); }},
    {"sum", any_count, [](double a, double b) { return a + b; }},
    {"avg", any_count, [](double a, double b) { return a + b; }},
    {"interp", any_count, [](double a, double) { return a; }},
}};

}  // namespace

/// Each step reads a part of the text, and returns the index of the node that holds its value.
class FormulaTree::Parser {
 public:
  Parser(const std::string& text, std::span<const Input> inputs, const Place& place,
         Dialect dialect)
      : text_(text), rest_(text), inputs_(inputs), place_(place), dialect_(dialect) {}

  std::vector<Node> parse() {
    choice();
    if (!rest_.empty()) fail("an operator such as <= or *");
    return std::move(nodes_);
  }

 private:
  using Kind = Node::Kind;
  static constexpr std::size_t most_nodes = 20'000;
  static constexpr int most_depth = 1000;

  [[nodiscard]] std::size_t position() const { return text_.size() - rest_.size(); }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw InputError(place_, "cannot read \"{}\": {} should stand at character {}.", text_, wanted,
                     position() + 1);
  }

  void skip_blanks() {
    while (!rest_.empty() && static_cast<unsigned char>(rest_[0]) <= ' ') rest_.remove_prefix(1);
  }

  void advance(std::size_t count) {
    rest_.remove_prefix(count);
    end_ = position();
  }

  bool take(std::string_view word) {
    skip_blanks();
    if (!rest_.starts_with(word)) return false;
    advance(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) fail(fmt::format("'{}'", word));
  }

  /// The node's text runs from `from` to the end of the last word taken.
  int add(Node node, std::size_t from) {
    node.from = from;
    node.to = end_;
    for (const int argument : node.arguments) {
      node.reads_inputs |= nodes_[argument].reads_inputs;
      node.reads_locals |= nodes_[argument].reads_locals;
    }
    nodes_.push_back(std::move(node));
    return static_cast<int>(nodes_.size()) - 1;
  }

  int choice() {
    const int condition = formula(1);
    if (!take("?")) return condition;
    ++depth_;
    const int first = choice();
    expect(":");
    const int second = choice();
    --depth_;
    return add({.kind = Kind::choice, .arguments = {condition, first, second}},
               nodes_[condition].from);
  }

  int formula(int least_rank) {
    if (++depth_ > most_depth || nodes_.size() > most_nodes)
      throw InputError(place_, "is too long. Split it into several.");
    for (int left = operand();;) {
      const auto* found = std::find_if(
          infix_operations.begin(), infix_operations.end(),
          [&](const auto& each) { return each.rank >= least_rank && take(each.name); });
      if (found == infix_operations.end()) {
        --depth_;
        return left;
      }
      const int right = formula(std::min(found->rank + 1, power_rank));
      const bool joins = found->rank < comparison_rank;
      if (dialect_.of_conditions &&
          (nodes_[left].is_condition != joins || nodes_[right].is_condition != joins))
        throw InputError(place_,
                         "\"{}\" mixes comparisons and numbers at '{}'. Join comparisons as in "
                         "\"a < b && b < c\".",
                         text_, found->name);
      left = add({.kind = Kind::operation,
                  .name = found->name,
                  .apply = dialect_.of_conditions ? found->apply_loosely : found->apply,
                  .arguments = {left, right},
                  .is_condition = found->rank <= comparison_rank},
                 nodes_[left].from);
    }
  }

  int operand() {
    skip_blanks();
    const auto from = position();
    const bool bracketed = take("(");
    if (bracketed || take("+")) {
      const int node = bracketed ? choice() : formula(power_rank);
      if (bracketed) expect(")");
      nodes_[node].from = from;
      nodes_[node].to = end_;
      return node;
    }
    if (take("-"))
      return add({.kind = Kind::operation,
                  .name = "negative",
                  .apply = [](double a, double) { return -a; },
                  .arguments = {formula(power_rank)}},
                 from);
    if (!rest_.empty() && (std::isalpha(static_cast<unsigned char>(rest_[0])) || rest_[0] == '_'))
      return named(from);
    double number = 0;
    const auto read = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (read.ec != std::errc()) fail("a number or a name");
    advance(read.ptr - rest_.data());
    return add({.number = number}, from);
  }

  int call(const Operation& function, std::size_t from) {
    Node node{.kind = function.name == "interp" ? Kind::curve : Kind::operation,
              .name = function.name,
              .apply = function.apply,
              .arguments = {choice()}};
    if (function.rank == 2) expect(",");
    if (function.rank == 2) node.arguments.push_back(choice());
    while (function.rank == any_count && take(",")) node.arguments.push_back(choice());
    expect(")");
    // A lone argument is applied to itself, and a sum of them all is divided by their count.
    const auto count = static_cast<double>(node.arguments.size());
    if (function.name == "avg" || (function.name == "sum" && count == 1))
      node.number = count == 1 ? 2 : count;
    return add(std::move(node), from);
  }

  int named(std::size_t from) {
    const std::string name(rest_.begin(),
                           std::find_if(rest_.begin(), rest_.end(), [](unsigned char letter) {
                             return std::isalnum(letter) == 0 && letter != '_';
                           }));
    advance(name.size());
    std::vector<std::string> known;
    if (take("(")) {
      for (const auto& function : named_operations)
        if (known.emplace_back(function.name) == name) return call(function, from);
    } else {
      if (name == "pi" || name == "_pi") return add({.number = std::numbers::pi}, from);
      if (name == "_e") return add({.number = std::numbers::e}, from);
      for (const auto& input : inputs_)
        if (known.emplace_back(input.name) == name)
          return add({.kind = Kind::input, .input = known.size() - 1, .reads_inputs = true}, from);
      if (name.size() == 1 && dialect_.locals.find(name) != std::string_view::npos)
        return add({.kind = Kind::local, .reads_locals = true}, from);
    }
    throw InputError(place_, "'{}' in \"{}\" is not known here. {}", name, text_,
                     suggest(name, known));
  }

  const std::string& text_;
  std::string_view rest_;
  std::span<const Input> inputs_;
  const Place& place_;
  Dialect dialect_;
  std::vector<Node> nodes_;
  std::size_t end_ = 0;  ///< Of the last word taken.
  int depth_ = 0;
};

FormulaTree::FormulaTree(std::string text, std::span<const Input> inputs, const Place& place,
                         Dialect dialect)
    : text_(std::move(text)), nodes_(Parser(text_, inputs, place, dialect).parse()) {}

double FormulaTree::value(const Node& node, const double* inputs) const {
  const auto of = [&](std::size_t i) { return value(argument(node, i), inputs); };
  switch (node.kind) {
    case Node::Kind::number:
      return node.number;
    case Node::Kind::input:
      return inputs[node.input];
    case Node::Kind::operation: {
      double result = of(0);
      if (node.arguments.size() == 1) result = node.apply(result, result);
      for (std::size_t i = 1; i < node.arguments.size(); ++i) result = node.apply(result, of(i));
      return node.number > 0 ? result / node.number : result;
    }
    case Node::Kind::choice:
      return of(of(0) != 0 ? 1 : 2);
    case Node::Kind::curve:
      return along_curve(node, inputs);
    default:
      return std::numeric_limits<double>::quiet_NaN();
  }
}

double FormulaTree::along_curve(const Node& node, const double* inputs) const {
  const auto of = [&](std::size_t i) { return value(argument(node, i), inputs); };
  const auto count = node.arguments.size();
  if (count < 3 || count % 2 == 0) return std::numeric_limits<double>::quiet_NaN();
  const double x = of(0);
  double behind = of(1);
  if (x < behind) return of(2);
  for (std::size_t i = 3; i < count; i += 2) {
    const double ahead = of(i);
    if (x < ahead) return std::lerp(of(i - 1), of(i + 1), (x - behind) / (ahead - behind));
    behind = ahead;
  }
  return of(count - 1);
}

}  // namespace fieldcast
