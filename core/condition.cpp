#include "core/condition.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "core/formula_program.hpp"

namespace fieldcast {

struct Condition::Programs {
  using Node = FormulaTree::Node;
  static constexpr double rounding = 5e-12;  ///< STEP files commonly hold twelve digits.

  struct Comparison {
    const Node* node;
    FormulaProgram left;
    FormulaProgram right;
    double outcome = 0;
  };

  Programs(const Expression& written, std::span<const Input> inputs)
      : tree(written.text(), written.place()),
        nominal(nominal_values(inputs)),
        whole(compile(tree.root(), inputs, written.place())),
        decided(whole) {
    for (const auto& node : tree.nodes())
      if (is_comparison(node.operation))
        comparisons.push_back({&node, compile(tree.argument(node, 0), inputs, written.place()),
                               compile(tree.argument(node, 1), inputs, written.place())});
    decided = compile(tree.root(), inputs, written.place(), true);
  }

  [[nodiscard]] FormulaProgram compile(const Node& root, std::span<const Input> inputs,
                                       const Place& place, bool takes_outcomes = false) const {
    const auto bind = [&](const Node& node) -> std::optional<FormulaOperand> {
      if (node.operation == FormulaOperation::name)
        return find_operand(tree, node.name, inputs, "xyz", place);
      if (!takes_outcomes || !is_comparison(node.operation)) return {};
      return FormulaOperand::at(&std::ranges::find(comparisons, &node, &Comparison::node)->outcome);
    };
    return {tree, root, bind, place};
  }

  [[nodiscard]] double run(const FormulaProgram& program, std::span<const double> inputs,
                           const Locals& position) const {
    return program(inputs.empty() ? nominal.data() : inputs.data(), position.in_order().data(),
                   rounding);
  }

  FormulaTree tree;
  std::vector<double> nominal;
  std::deque<Comparison> comparisons;
  FormulaProgram whole;
  FormulaProgram decided;  ///< It takes the comparisons' outcomes as given.
};

Condition::Condition(const Setting& setting, std::span<const Input> inputs)
    : written_(setting, inputs, "xyz"), programs_(std::make_shared<Programs>(written_, inputs)) {}

bool Condition::operator()(std::span<const double> inputs, const Locals& position) const {
  const double value = programs_->run(programs_->whole, inputs, position);
  // The formula as written reports a value that is not a number.
  return (std::isfinite(value) ? value : written_(inputs, position)) != 0;
}

std::size_t Condition::comparisons() const { return programs_->comparisons.size(); }

void Condition::gaps(std::span<const double> inputs, const Locals& position,
                     std::span<double> result) const {
  std::ranges::transform(programs_->comparisons, result.begin(), [&](const auto& comparison) {
    const double left = programs_->run(comparison.left, inputs, position);
    const double right = programs_->run(comparison.right, inputs, position);
    return rounded_to(left, right, Programs::rounding) - right;
  });
}

bool Condition::operator()(std::span<const double> inputs, const Locals& position,
                           std::span<const double> gaps) const {
  auto gap = gaps.begin();
  for (auto& comparison : programs_->comparisons)
    comparison.outcome = rule_of(comparison.node->operation).apply(*gap++, 0, 0);
  const double value = programs_->run(programs_->decided, inputs, position);
  return (std::isfinite(value) ? value : written_(inputs, position)) != 0;
}

}  // namespace fieldcast
