#include "runtime/validity/input_formula.hpp"

#include <algorithm>

namespace fieldcast {
namespace {

using FormulaNode = FormulaTree::Node;
using AffineSum = std::optional<std::vector<AffineTerm>>;

constexpr std::size_t most_affine_terms = 256;

/// A study's formula, which knows whether each node depends on the inputs or on local variables.
class StudyTree : public FormulaTree {
 public:
  StudyTree(std::string text, std::span<const Input> inputs, const Place& place)
      : FormulaTree(std::move(text), place), reads_(nodes().size()) {
    for (const auto& node : nodes()) {
      auto& reads = reads_[index_of(node)];
      if (node.operation == FormulaOperation::name) {
        const auto operand = find_operand(*this, node.name, inputs, local_letters, place);
        (operand.kind == FormulaOperand::Kind::input ? reads.inputs : reads.locals) = true;
      }
      for (const int argument : node.arguments)
        reads = {reads.inputs || reads_[argument].inputs, reads.locals || reads_[argument].locals};
    }
  }

  [[nodiscard]] bool reads_inputs(const Node& node) const { return reads_[index_of(node)].inputs; }
  [[nodiscard]] bool reads_locals(const Node& node) const { return reads_[index_of(node)].locals; }
  [[nodiscard]] bool is_mixed(const Node& node) const {
    return reads_inputs(node) && reads_locals(node);
  }

 private:
  struct Reads {
    bool inputs = false;
    bool locals = false;
  };
  std::vector<Reads> reads_;
};

std::string product_text(const std::string& a, const std::string& b) {
  return a == "1" ? b : b == "1" ? a : fmt::format("({})*({})", a, b);
}

AffineSum added(AffineSum sum, const AffineSum& more) {
  if (!sum || !more) return std::nullopt;
  for (const auto& term : *more) {
    const auto like = std::ranges::find(*sum, term.coefficient, &AffineTerm::coefficient);
    if (like == sum->end())
      sum->push_back(term);
    else
      like->shape = fmt::format("({})+({})", like->shape, term.shape);
  }
  return sum;
}

AffineSum multiplied(const AffineSum& left, const AffineSum& right) {
  if (!left || !right || left->size() * right->size() > most_affine_terms) return std::nullopt;
  AffineSum product(std::in_place);
  for (const auto& a : *left)
    for (const auto& b : *right)
      product = added(std::move(product), std::vector<AffineTerm>{{
                                              product_text(a.coefficient, b.coefficient),
                                              product_text(a.shape, b.shape),
                                          }});
  return product;
}

/// Finds the affine decomposition of a syntax tree, recursively.
class Separator {
 public:
  explicit Separator(const StudyTree& tree) : tree_(tree) {}

  [[nodiscard]] AffineSum terms(const FormulaNode& node) const {
    if (!tree_.reads_inputs(node)) return std::vector<AffineTerm>{{"1", tree_.text(node)}};
    if (!tree_.reads_locals(node)) return std::vector<AffineTerm>{{tree_.text(node), "1"}};
    const auto part = [&](std::size_t i) { return terms(tree_.argument(node, i)); };
    const AffineSum minus = std::vector<AffineTerm>{{"1", "-1"}};
    if (node.operation == FormulaOperation::choice) {
      const auto& condition = tree_.argument(node, 0);
      return added(guarded(part(1), condition, "({})?({}):0"),
                   guarded(part(2), condition, "({})?0:({})"));
    }
    if (node.operation == FormulaOperation::negate) return multiplied(minus, part(0));
    if (node.operation == FormulaOperation::add) return added(part(0), part(1));
    if (node.operation == FormulaOperation::subtract)
      return added(part(0), multiplied(minus, part(1)));
    if (node.operation == FormulaOperation::multiply) return multiplied(part(0), part(1));
    if (node.operation == FormulaOperation::divide) return multiplied(part(0), reciprocal(part(1)));
    if (node.operation == FormulaOperation::power) return power(part(0), tree_.argument(node, 1));
    return std::nullopt;
  }

 private:
  /// A branch may have no value where it is not taken, so a factor of zero would not do.
  [[nodiscard]] AffineSum guarded(AffineSum branch, const FormulaNode& condition,
                                  std::string_view pattern) const {
    if (!branch || tree_.is_mixed(condition)) return std::nullopt;
    std::erase_if(*branch, [](const AffineTerm& term) { return term.shape == "0"; });
    for (auto& term : *branch) {
      auto& text = tree_.reads_inputs(condition) ? term.coefficient : term.shape;
      text = fmt::format(fmt::runtime(pattern), tree_.text(condition), text);
    }
    return branch;
  }

  static AffineSum reciprocal(AffineSum sum) {
    if (!sum || sum->size() != 1) return std::nullopt;
    for (auto* text : {&sum->front().coefficient, &sum->front().shape})
      if (*text != "1") *text = fmt::format("1/({})", *text);
    return sum;
  }

  [[nodiscard]] static AffineSum power(const AffineSum& base, const FormulaNode& exponent) {
    auto product = base;
    for (int degree = 1; exponent.operation == FormulaOperation::number && degree <= 4; ++degree) {
      if (exponent.number == degree) return product;
      product = multiplied(product, base);
    }
    return std::nullopt;
  }

  const StudyTree& tree_;
};

bool has_linear_form(const StudyTree& tree, const FormulaNode& node) {
  if (!tree.reads_inputs(node) || node.operation == FormulaOperation::name) return true;
  std::size_t moving = 0;
  for (std::size_t i = 0; i < node.arguments.size(); ++i) {
    const auto& argument = tree.argument(node, i);
    if (!tree.reads_inputs(argument)) continue;
    ++moving;
    using enum FormulaOperation;
    const auto operation = node.operation;
    const bool may_move = operation == add || operation == subtract || operation == negate ||
                          (operation == multiply && moving == 1) ||
                          (operation == divide && i == 0) || (operation == choice && i > 0) ||
                          (operation == interp && i > 0 && i % 2 == 0);
    if (!may_move || !has_linear_form(tree, argument)) return false;
  }
  return true;
}

}  // namespace

bool is_linear(std::string text, std::span<const Input> inputs, const Place& place) {
  const StudyTree tree(std::move(text), inputs, place);
  return has_linear_form(tree, tree.root());
}

std::string with_inputs_fixed(std::string text, std::span<const Input> inputs,
                              std::span<const Input> fixed, const Place& place) {
  const StudyTree tree(text, inputs, place);
  for (auto n = tree.nodes().size(); n-- > 0;) {
    const auto& node = tree.nodes()[n];
    if (node.operation != FormulaOperation::name || !tree.reads_inputs(node)) continue;
    const auto found = std::ranges::find(fixed, node.name, &Input::name);
    if (found != fixed.end())
      text.replace(node.from, node.to - node.from, fmt::format("({})", found->nominal));
  }
  return text;
}

std::vector<std::string> input_parts(std::string text, std::span<const Input> inputs,
                                     const Place& place) {
  const StudyTree tree(std::move(text), inputs, place);
  std::vector<std::string> parts;
  const auto note = [&](const FormulaNode& node, std::string_view pattern) {
    if (!tree.reads_inputs(node) || tree.reads_locals(node)) return;
    auto part = fmt::format(fmt::runtime(pattern), tree.text(node));
    if (std::ranges::count(parts, part) == 0) parts.push_back(std::move(part));
  };
  note(tree.root(), "{}");
  for (const auto& node : tree.nodes())
    for (std::size_t i = 0; tree.is_mixed(node) && i < node.arguments.size(); ++i) {
      const bool divides = node.operation == FormulaOperation::divide && i == 1;
      const bool chooses = node.operation == FormulaOperation::choice && i == 0;
      note(tree.argument(node, i), divides ? "1/({})" : chooses ? "({})!=0" : "{}");
    }
  return parts;
}

std::optional<std::vector<AffineTerm>> affine_terms(std::string text, std::span<const Input> inputs,
                                                    const Place& place) {
  const StudyTree tree(std::move(text), inputs, place);
  return Separator(tree).terms(tree.root());
}

}  // namespace fieldcast
