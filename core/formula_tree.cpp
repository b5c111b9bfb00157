#include "core/formula_tree.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numbers>
#include <utility>

namespace fieldcast {

/// Dijkstra's shunting yard, which unlike a recursive descent takes brackets to any depth.
class FormulaTree::Parser {
 public:
  Parser(const std::string& text, const Place& place, const OwnsFunction& owns)
      : text_(text), place_(place), owns_(owns) {}

  std::vector<Node> parse() {
    constexpr std::size_t longest = 19'999;
    if (text_.size() > longest)
      throw InputError(place_,
                       "is too long: it has {} characters, and a formula may have {}. "
                       "Shorten it.",
                       text_.size(), longest);
    const auto odd = std::ranges::find_if(text_, [](unsigned char byte) { return byte > 127; });
    if (odd != text_.end())
      throw InputError(place_,
                       "character {} of \"{}\" is not ASCII, though it may look like a space or a "
                       "minus sign. Type it again.",
                       odd - text_.begin() + 1, text_);
    do {
      read_operand();
      while (take(")")) close_bracket();
    } while (read_operator());
    finish_operators(0);
    if (!waiting_.empty()) fail_to_close();
    return std::move(nodes_);
  }

 private:
  using Op = FormulaOperation;

  /// An entry of the operator stack.
  struct Waiting {
    enum class Kind { operation, bracket, function, question };
    Kind kind;
    Op operation = Op::choice;
    std::size_t from = 0;
    std::size_t operands_before = 0;
    std::string name;
  };
  using Kind = Waiting::Kind;

  [[noreturn]] void fail(std::string_view wanted) const {
    throw InputError(place_,
                     "cannot read \"{}\": {} should stand at character {}. Write a formula such "
                     "as \"2 * a^2\", with each number in it without its unit.",
                     text_, wanted, at_ + 1);
  }

  [[noreturn]] void fail_to_close() const {
    fail(waiting_.back().kind == Kind::question ? "':'" : "')'");
  }

  /// Zero at the end.
  unsigned char peek() {
    while (at_ < text_.size() && text_[at_] > 0 && text_[at_] <= ' ') ++at_;
    return text_[at_];
  }

  bool take(std::string_view word) {
    peek();
    if (text_.compare(at_, word.size(), word) != 0) return false;
    at_ += word.size();
    return true;
  }

  void push(Node node) {
    operands_.push_back(static_cast<int>(nodes_.size()));
    nodes_.push_back(std::move(node));
  }

  /// Makes a node of the last `count` operands.
  Node& join(Op operation, std::size_t count) {
    const auto first = operands_.end() - static_cast<std::ptrdiff_t>(count);
    Node node{.operation = operation,
              .arguments = std::vector(first, operands_.end()),
              .from = nodes_[*first].from,
              .to = nodes_[operands_.back()].to};
    operands_.erase(first, operands_.end());
    push(std::move(node));
    return nodes_.back();
  }

  /// Reads any signs and opening brackets, and then a number or a name.
  void read_operand() {
    for (;;) {
      const auto letter = peek();
      const auto from = at_;
      if (take("+")) continue;
      if (take("-")) {
        waiting_.push_back({Kind::operation, Op::negate, from});
      } else if (take("(")) {
        waiting_.push_back({.kind = Kind::bracket, .from = from});
      } else if (std::isalpha(letter) != 0 || letter == '_') {
        if (read_name()) return;
      } else {
        double number = 0;
        const auto read = std::from_chars(&text_[at_], text_.data() + text_.size(), number);
        if (read.ec != std::errc()) fail("a number or a name");
        at_ = read.ptr - text_.data();
        return push({.number = number, .from = from, .to = at_});
      }
    }
  }

  /// False if it is a function's, whose first argument follows.
  bool read_name() {
    const auto from = at_;
    while (std::isalnum(text_[at_]) != 0 || text_[at_] == '_' || text_[at_] == '.') ++at_;
    const auto to = at_;
    auto name = text_.substr(from, to - from);
    if (take("(")) {
      const auto operation = function_named(name);
      waiting_.push_back({Kind::function, operation, from, operands_.size(), std::move(name)});
      return false;
    }
    if (name == "pi" || name == "_pi" || name == "_e")
      push({.number = name == "_e" ? std::numbers::e : std::numbers::pi, .from = from, .to = to});
    else
      push({.operation = Op::name, .name = std::move(name), .from = from, .to = to});
    return true;
  }

  [[nodiscard]] Op function_named(const std::string& name) const {
    if (owns_ && owns_(name)) return Op::call;
    const auto rules = function_rules();
    const auto found = std::ranges::find(rules, name, &OperationRule::text);
    if (found != rules.end()) return found->operation;
    std::vector<std::string> known(rules.size());
    std::ranges::transform(rules, known.begin(), &OperationRule::text);
    throw InputError(place_, "there is no function '{}' for \"{}\". {}", name, text_,
                     suggest(name, known));
  }

  /// Reads what stands between two operands. False at the end of the text.
  bool read_operator() {
    if (peek(); at_ == text_.size()) return false;
    for (const auto& rule : operator_rules())
      if (take(rule.text)) {
        finish_operators(rule.operation == Op::power ? rule.rank + 1 : rule.rank);
        waiting_.push_back({Kind::operation, rule.operation});
        return true;
      }
    if (take("?")) {
      finish_operators(1);
      waiting_.push_back({Kind::question});
      return true;
    }
    finish_operators(0);
    const auto within = waiting_.empty() ? Kind::bracket : waiting_.back().kind;
    if (within == Kind::question && take(":"))
      waiting_.back().kind = Kind::operation;
    else if (within != Kind::function || !take(","))
      reject_operator();
    return true;
  }

  [[noreturn]] void reject_operator() const {
    if (text_[at_] == '=')
      throw InputError(place_,
                       "\"{}\" has a lone '=' at character {}. Compare with <= or >=, or with a "
                       "margin, as in abs(z) < 1e-6.",
                       text_, at_ + 1);
    if (text_[at_] != ',') fail("an operator such as * or <=");
    if (!waiting_.empty() && waiting_.back().kind == Kind::question) fail_to_close();
    throw InputError(place_, "\"{}\" has a stray comma. Write decimals with a point.", text_);
  }

  /// Pops the operators whose precedence is at least `rank`.
  void finish_operators(int rank) {
    for (; !waiting_.empty() && waiting_.back().kind == Kind::operation; waiting_.pop_back()) {
      const auto operation = waiting_.back().operation;
      if (rule_of(operation).rank < rank) return;
      if (operation == Op::negate)
        join(operation, 1).from = waiting_.back().from;
      else if (is_comparison(operation))
        join_comparison(operation);
      else
        join(operation, operation == Op::choice ? 3 : 2);
    }
  }

  /// Since && binds less tightly, one that stands on the left without brackets is a chain.
  void join_comparison(Op operation) {
    const Node& left = nodes_[operands_.end()[-2]];
    if (left.is_bracketed || !is_test(left.operation)) {
      join(operation, 2);
      return;
    }
    const Node& last = left.operation == Op::both ? nodes_[left.arguments[1]] : left;
    if (operation == Op::unequal || last.operation == Op::unequal ||
        (operation == Op::equal) != (last.operation == Op::equal))
      throw InputError(place_,
                       "\"{}\" chains '{}' with '{}', which could mean two things. Join the "
                       "comparisons with &&, or put brackets around the first.",
                       text_, rule_of(last.operation).text, rule_of(operation).text);
    operands_.insert(operands_.end() - 1, last.arguments[1]);
    join(operation, 2);
    join(Op::both, 2);
  }

  void close_bracket() {
    finish_operators(0);
    if (waiting_.empty() || waiting_.back().kind == Kind::question) {
      --at_;
      if (waiting_.empty()) fail("an operator such as * or <=");
      fail_to_close();
    }
    auto opening = std::move(waiting_.back());
    waiting_.pop_back();
    if (opening.kind == Kind::function) {
      const auto count = operands_.size() - opening.operands_before;
      check_count(opening, count);
      join(opening.operation, count).name = std::move(opening.name);
    }
    Node& node = nodes_.back();
    node.from = opening.from;
    node.to = at_;
    node.is_bracketed = opening.kind == Kind::bracket;
  }

  void check_count(const Waiting& function, std::size_t count) const {
    if (function.operation == Op::interp && (count < 3 || count % 2 == 0))
      throw InputError(place_,
                       "'interp' in \"{}\" has {} values in brackets. Give it where to look, and "
                       "then two for each point.",
                       text_, count);
    const int wanted = rule_of(function.operation).rank;
    if (wanted > 0 && std::cmp_not_equal(count, wanted))
      throw InputError(place_, "'{}' in \"{}\" has {} values in brackets. Give it {}.",
                       function.name, text_, count, wanted);
  }

  const std::string& text_;
  const Place& place_;
  const OwnsFunction& owns_;
  std::size_t at_ = 0;
  std::vector<Node> nodes_;
  std::vector<int> operands_;
  std::vector<Waiting> waiting_;
};

FormulaTree::FormulaTree(std::string text, const Place& place, const OwnsFunction& owns)
    : text_(std::move(text)), nodes_(Parser(text_, place, owns).parse()) {}

std::vector<std::string> FormulaTree::names() const {
  std::vector<std::string> names;
  for (const auto& node : nodes_)
    if (node.operation == FormulaOperation::name && std::ranges::count(names, node.name) == 0)
      names.push_back(node.name);
  return names;
}

std::vector<double> FormulaTree::numbers() const {
  std::vector<double> numbers;
  for (const auto& node : nodes_)
    if (node.operation == FormulaOperation::number) numbers.push_back(node.number);
  return numbers;
}

}  // namespace fieldcast
