#include "runtime/validity/constraint.hpp"

namespace fieldcast {
namespace {

FormulaProgram compile_constraint(const std::string& text, std::span<const Input> inputs,
                                  const Place& place) {
  const FormulaTree tree(text, place);
  FormulaProgram program(tree, inputs, place);
  std::vector<bool> is_condition;
  is_condition.reserve(tree.nodes().size());
  for (const auto& node : tree.nodes()) {
    const auto& parts = node.arguments;
    const bool joins = is_test(node.operation) || node.operation == FormulaOperation::choice;
    is_condition.push_back(is_comparison(node.operation) ||
                           (joins && is_condition[parts.end()[-2]] && is_condition[parts.back()]));
  }
  if (!is_condition.back())
    throw InputError(place,
                     "\"{}\", or a part of it, compares nothing. Write one like "
                     "\"a + b <= 1\".",
                     text);
  return program;
}

}  // namespace

Constraint::Constraint(std::string text, std::span<const Input> inputs, const Place& place)
    : text_(std::move(text)), program_(compile_constraint(text_, inputs, place)) {}

}  // namespace fieldcast
