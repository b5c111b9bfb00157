#include "core/formula_program.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace fieldcast {
namespace {

std::uintptr_t address_of(const double* values) { return reinterpret_cast<std::uintptr_t>(values); }

double along_line(double value, const double* line) {
  if (line[0] != 0) value += line[0];
  value = value * line[1] + line[2];
  return line[3] == 1 ? value : value / line[3];
}

}  // namespace

FormulaOperand find_operand(const FormulaTree& tree, const std::string& name,
                            std::span<const Input> inputs, std::string_view locals,
                            const Place& place) {
  if (const auto input = std::ranges::find(inputs, name, &Input::name); input != inputs.end())
    return FormulaOperand::item(FormulaOperand::Kind::input, input - inputs.begin());
  if (name.size() == 1 && locals.find(name) != std::string_view::npos)
    return FormulaOperand::item(FormulaOperand::Kind::local, local_letters.find(name));
  std::vector<std::string> known(inputs.size());
  std::ranges::transform(inputs, known.begin(), &Input::name);
  for (const char letter : locals) known.emplace_back(1, letter);
  throw InputError(place, "'{}' in \"{}\" is not known here. {}", name, tree.text(),
                   known.empty() ? "Declare it under [inputs]." : suggest(name, known));
}

class FormulaProgram::Compiler {
 public:
  using Node = FormulaTree::Node;

  Compiler(FormulaProgram& program, const FormulaTree& tree, const Bind& bind, const Place& place)
      : program_(program), steps_(program.steps_), tree_(tree), bind_(bind), place_(place) {}

  void compile(const Node& root) {
    // A chain holds its middle twice, so chains within chains double at each level.
    constexpr std::size_t most_steps = 200'000;
    if (count_nodes(root, most_steps) > most_steps)
      throw InputError(place_, "is nested too deeply. Split it up.");
    load(value_of(root, 0));
    constexpr std::size_t few = 16, most = 10'000;  // Each takes two characters of the text.
    program_.run_ = temporaries_ <= few ? &FormulaProgram::run<few> : &FormulaProgram::run<most>;
    const auto is_arithmetic = [](const Step& step) { return step.code <= Code::square; };
    if (temporaries_ == 0 && std::ranges::all_of(steps_, is_arithmetic))
      program_.run_ = &FormulaProgram::run<0>;
    if (steps_.size() == 2 && steps_[1].code == Code::line && !is_constant(steps_[0].operand))
      program_.run_ = &FormulaProgram::run_line;
  }

 private:
  using Op = FormulaOperation;
  using Kind = FormulaOperand::Kind;
  /// Where a value is stored. Empty means the accumulator.
  using Value = std::optional<FormulaOperand>;

  [[nodiscard]] std::size_t count_nodes(const Node& root, std::size_t most) const {
    std::vector pending{&root};
    std::size_t count = 0;
    for (; !pending.empty() && count <= most; ++count) {
      const Node& node = *pending.back();
      pending.pop_back();
      for (const int argument : node.arguments) pending.push_back(&tree_.nodes()[argument]);
    }
    return count;
  }

  static bool is_constant(const Value& value) { return value && value->kind == Kind::constant; }
  [[nodiscard]] double number(const FormulaOperand& operand) const {
    return program_.constants_[operand.index()];
  }

  FormulaOperand constants(std::span<const double> numbers) {
    auto& all = program_.constants_;
    all.insert(all.end(), numbers.begin(), numbers.end());
    return FormulaOperand::item(Kind::constant, all.size() - numbers.size());
  }
  FormulaOperand constant(double number) { return constants({&number, 1}); }

  FormulaOperand temporary(std::size_t index) {
    temporaries_ = std::max(temporaries_, index + 1);
    return FormulaOperand::item(Kind::temporary, index);
  }

  void load(const Value& value) {
    if (value) steps_.push_back({Code::load, 0, *value});
  }

  /// Adds any steps that it takes. They leave the temporaries below `free` alone.
  Value value_of(const Node& node, std::size_t free) {
    if (node.operation == Op::number) return constant(node.number);
    if (const auto bound = bind_(node)) return bound;
    if (node.operation == Op::choice) return choose(node, free);
    if (node.operation == Op::interp) return follow_curve(node, free);

    const bool sums = node.operation == Op::sum || node.operation == Op::avg;
    const auto count = node.arguments.size();
    auto value = value_of(tree_.argument(node, 0), free);
    if (count == 1 && rule_of(node.operation).rank > 0)
      return combine(node.operation, value, constant(0));
    for (std::size_t i = 1; i < count; ++i) {
      const bool is_running = !value;
      if (is_running)
        steps_.push_back({Code::store, 0, FormulaOperand::item(Kind::temporary, free)});
      const auto next = value_of(tree_.argument(node, i), is_running ? free + 1 : free);
      if (is_running && next) steps_.pop_back();
      if (is_running && !next) value = temporary(free);
      value = combine(sums ? Op::add : node.operation, value, next);
    }
    if (node.operation != Op::avg) return value;
    return combine(Op::divide, value, constant(static_cast<double>(count)));
  }

  /// At most one of them is the running value.
  Value combine(Op operation, Value left, const Value& right) {
    const auto apply = rule_of(operation).apply;
    const bool heeds_rounding = is_comparison(operation) || operation == Op::mod ||
                                (operation >= Op::rint && operation <= Op::ceil);
    if (left && right && is_constant(left) && is_constant(right) && !heeds_rounding)
      return constant(apply(number(*left), number(*right), 0));
    if (!right) {
      add_step({code_of(operation, true), 0, left.value_or(FormulaOperand()), apply});
      return {};
    }
    if (left && is_constant(left) &&
        (operation == Op::add || operation == Op::subtract || operation == Op::multiply)) {
      load(right);
      add_step({code_of(operation, true), 0, *left});
      return {};
    }
    load(left);
    if (operation == Op::negate)
      add_step({Code::multiply, 0, constant(-1)});
    else if (operation == Op::power && is_constant(right) && number(*right) == 2)
      steps_.push_back(left ? Step{Code::multiply, 0, *left} : Step{Code::square});
    else
      add_step({code_of(operation, false), 0, *right, apply});
    return {};
  }

  /// Arithmetic with constants joins the step before in a line, if it comes in a line's order. It
  /// is never rearranged, so that a formula switches just where FormulaSwitches finds that it does.
  void add_step(const Step& step) {
    const Code code = step.code;
    if (code > Code::divide || !is_constant(step.operand)) return steps_.push_back(step);
    int term = code == Code::multiply ? 1 : code == Code::divide ? 3 : 2;
    const bool joins = line_end_ == steps_.size() && term > last_term_;
    if (!joins) line_ = {-0.0, 1, -0.0, 1};
    if (!joins && (code == Code::add || code == Code::subtract)) term = 0;
    if (code == Code::take_from) line_[1] = -line_[1];
    line_[term] = code == Code::subtract ? -number(step.operand) : number(step.operand);
    if (joins)
      steps_.back() = {Code::line, 0, constants(line_)};
    else
      steps_.push_back(step);
    last_term_ = term;
    line_end_ = steps_.size();
  }

  /// `reversed` if the running value is the right operand.
  static Code code_of(Op operation, bool reversed) {
    switch (operation) {
      case Op::add:
        return Code::add;
      case Op::multiply:
        return Code::multiply;
      case Op::both:
        return Code::both;
      case Op::either:
        return Code::either;
      case Op::subtract:
        return reversed ? Code::take_from : Code::subtract;
      case Op::divide:
        return reversed ? Code::divide_into : Code::divide;
      case Op::less:
        return reversed ? Code::greater : Code::less;
      case Op::at_most:
        return reversed ? Code::at_least : Code::at_most;
      case Op::greater:
        return reversed ? Code::less : Code::greater;
      case Op::at_least:
        return reversed ? Code::at_most : Code::at_least;
      default:
        return reversed ? Code::apply_reversed : Code::apply;
    }
  }

  [[gnu::noinline]] Value choose(const Node& node, std::size_t free) {
    load(value_of(tree_.argument(node, 0), free));
    const auto test = steps_.size();
    steps_.push_back({Code::skip_unless});
    load(value_of(tree_.argument(node, 1), free));
    const auto way_out = steps_.size();
    steps_.push_back({Code::skip});
    load(value_of(tree_.argument(node, 2), free));
    steps_[test].count = way_out - test;
    steps_[way_out].count = steps_.size() - way_out - 1;
    line_end_ = 0;
    return {};
  }

  /// Points that are all numbers make a table. Others are gathered at each evaluation.
  [[gnu::noinline]] Value follow_curve(const Node& node, std::size_t free) {
    const auto count = static_cast<std::uint32_t>(node.arguments.size() - 1);
    const auto steps_before = steps_.size();
    std::vector<double> table;
    for (std::size_t i = 0; i < count; ++i) {
      const auto point = value_of(tree_.argument(node, i + 1), free + i);
      if (point && is_constant(point)) table.push_back(number(*point));
      load(point);
      steps_.push_back({Code::store, 0, FormulaOperand::item(Kind::temporary, free + i)});
    }
    Step step{Code::checked_curve, count, FormulaOperand::item(Kind::temporary, free)};
    if (table.size() == count && is_in_order(table)) {
      steps_.resize(steps_before);
      step = {Code::curve, count, constants(table)};
    } else {
      free += count;
      temporaries_ = std::max(temporaries_, free);
    }
    load(value_of(tree_.argument(node, 0), free));
    steps_.push_back(step);
    return {};
  }

  FormulaProgram& program_;
  std::vector<Step>& steps_;
  const FormulaTree& tree_;
  const Bind& bind_;
  const Place& place_;
  std::size_t temporaries_ = 0;
  std::array<double, 4> line_{};  ///< The step before `line_end_`, as a line.
  std::size_t line_end_ = 0;
  int last_term_ = 0;
};

FormulaProgram::FormulaProgram(const FormulaTree& tree, const FormulaTree::Node& root,
                               const Bind& bind, const Place& place) {
  Compiler(*this, tree, bind, place).compile(root);
}

FormulaProgram::FormulaProgram(const FormulaTree& tree, std::span<const Input> inputs,
                               const Place& place)
    : FormulaProgram(
          tree, tree.root(),
          [&](const FormulaTree::Node& node) -> std::optional<FormulaOperand> {
            if (node.operation != FormulaOperation::name) return {};
            return find_operand(tree, node.name, inputs, "", place);
          },
          place) {}

bool FormulaProgram::uses_input(std::size_t index) const {
  return std::ranges::any_of(steps_, [&](const Step& step) {
    return step.operand.kind == FormulaOperand::Kind::input && step.operand.index() == index;
  });
}

double FormulaProgram::run_line(const double* inputs, const double* locals,
                                double /*rounding*/) const {
  const auto [kind, offset] = steps_[0].operand;
  const double* start = kind == FormulaOperand::Kind::input   ? inputs
                        : kind == FormulaOperand::Kind::local ? locals
                                                              : nullptr;
  return along_line(*std::bit_cast<const double*>(address_of(start) + offset),
                    &constants_[steps_[1].operand.index()]);
}

/// Without temporaries it takes arithmetic alone, which calls nothing and so saves no registers.
template <std::size_t Temporaries>
double FormulaProgram::run(const double* inputs, const double* locals, double rounding) const {
  std::array<double, Temporaries> temporaries;
  const std::array<std::uintptr_t, 5> starts{0, address_of(inputs), address_of(locals),
                                             address_of(constants_.data()),
                                             address_of(temporaries.data())};
  const auto address = [&](const Step& step) {
    return std::bit_cast<double*>(starts[static_cast<int>(step.operand.kind)] +
                                  step.operand.offset);
  };
  const auto truth = [](bool holds) { return holds ? 1.0 : 0.0; };

  const Step* step = steps_.data();
  const Step* const end = step + steps_.size();
  double value = *address(*step);
  while (++step != end) {
    double& operand = *address(*step);
    // The commonest come first, as branches that the processor learns.
    const Code code = step->code;
    if (code == Code::multiply) {
      value *= operand;
      continue;
    }
    if (code == Code::line) {
      value = along_line(value, &operand);
      continue;
    }
    if (code <= Code::take_from) {
      value = code == Code::add        ? value + operand
              : code == Code::subtract ? value - operand
                                       : operand - value;
      continue;
    }
    if (code == Code::divide) {
      value /= operand;
      continue;
    }
    if (code == Code::load) {
      value = operand;
      continue;
    }
    if constexpr (Temporaries == 0) {
      value = code == Code::square ? value * value : operand / value;
      continue;
    }
    switch (code) {
      case Code::store:
        operand = value;
        break;
      case Code::divide_into:
        value = operand / value;
        break;
      case Code::square:
        value *= value;
        break;
      case Code::less:
        value = truth(rounded_to(value, operand, rounding) < operand);
        break;
      case Code::at_most:
        value = truth(rounded_to(value, operand, rounding) <= operand);
        break;
      case Code::greater:
        value = truth(rounded_to(value, operand, rounding) > operand);
        break;
      case Code::at_least:
        value = truth(rounded_to(value, operand, rounding) >= operand);
        break;
      case Code::both:
        value = truth(value != 0 && operand != 0);
        break;
      case Code::either:
        value = truth(value != 0 || operand != 0);
        break;
      case Code::apply:
        value = step->apply(value, operand, rounding);
        break;
      case Code::apply_reversed:
        value = step->apply(operand, value, rounding);
        break;
      case Code::skip_unless:
        if (value == 0) step += step->count;
        break;
      case Code::skip:
        step += step->count;
        break;
      default: {
        const std::span<const double> points(&operand, step->count);
        value = code == Code::curve || is_in_order(points)
                    ? along_curve(value, points)
                    : std::numeric_limits<double>::quiet_NaN();
      }
    }
  }
  return value;
}

}  // namespace fieldcast
