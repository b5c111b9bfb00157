#include "twin/definition/formula.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formula_program.hpp"
#include "core/formula_switches.hpp"

namespace fieldcast::twin {
namespace {

using Evaluate = std::function<double()>;

/// A program handles arithmetic. Our own functions run before it, and leave it their results.
struct OwnCall {
  Evaluate evaluate;
  double result = 0;
};

struct Draw {
  double operator()() {
    if (epoch != scope->epoch) [[unlikely]]
      refresh();
    return is_exponential ? values[0] * stream->exponential()
                          : family->quantile(values, stream->uniform());
  }

  [[gnu::noinline]] void refresh() {
    std::ranges::transform(arguments, values.begin(), [](const auto& each) { return each(); });
    if (!family->sound(values))
      throw InputError(place, "{0}({1:g}) is no distribution. Write {0}{2}.", family->name,
                       fmt::join(values, ", "), family->usage);
    if (is_fixed) epoch = scope->epoch;
  }

  const Family* family;
  Stream* stream;
  const Scope* scope;
  std::uint64_t epoch;  ///< At which `values` were found, if they last.
  std::vector<double> values;
  std::vector<Evaluate> arguments;
  bool is_fixed;
  Place place;
  bool is_exponential =
      family->name == "exponential";  ///< The commonest by far, and so done apart.
};

}  // namespace

/// Turns a tree into a function. A lone number, name or call needs no program.
class Formula::Compiler {
 public:
  using Node = FormulaTree::Node;

  Compiler(Formula& formula, Scope& scope, const Site& site)
      : formula_(formula), tree_(*formula.tree_), scope_(scope), site_(site) {}

  Evaluate compile(const Node& root) {
    if (root.operation == FormulaOperation::number)
      return [number = root.number] { return number; };
    if (root.operation == FormulaOperation::name) return value_of(root.name);
    if (root.operation == FormulaOperation::call) return call(root);

    // In the text's order, which is that of the draws.
    const auto calls = std::make_shared<std::map<const Node*, OwnCall>>();
    const auto bind = [&](const Node& node) -> std::optional<FormulaOperand> {
      const bool is_name = node.operation == FormulaOperation::name;
      if (!is_name && node.operation != FormulaOperation::call) return {};
      if (const double* value = is_name ? symbol(node.name).value : nullptr)
        return FormulaOperand::at(value);
      auto& own = (*calls)[&node];
      if (!own.evaluate) own.evaluate = compile(node);
      return FormulaOperand::at(&own.result);
    };
    auto evaluate = [program = FormulaProgram(tree_, root, bind, formula_.place_),
                     rounding = &scope_.rounding] { return program(nullptr, nullptr, *rounding); };
    if (calls->empty()) return evaluate;
    std::vector<OwnCall*> order;
    order.reserve(calls->size());
    for (auto& entry : *calls) order.push_back(&entry.second);
    return [calls, order = std::move(order), evaluate = std::move(evaluate)] {
      for (OwnCall* each : order) each->result = each->evaluate();
      return evaluate();
    };
  }

 private:
  const Symbol& symbol(const std::string& name) {
    const Symbol* found = scope_.find(name, site_.within);
    if (found == nullptr) {
      auto known = scope_.names();
      if (known.size() > 20 && nearest_word(name, known).empty()) {
        std::erase_if(known,
                      [&](auto& other) { return namespace_of(other) != namespace_of(name); });
        if (known.empty()) known = {"t"};
      }
      throw InputError(formula_.place_, "'{}' in \"{}\" is not known here. {}", name, tree_.text(),
                       suggest(name, known));
    }
    formula_.symbols_[name] = found;
    if (found->value != nullptr) formula_.reads_.insert(found->value);
    formula_.is_fixed_ = formula_.is_fixed_ && found->is_parameter;
    return *found;
  }

  Evaluate value_of(const std::string& name) {
    if (const double* value = symbol(name).value) return [value] { return *value; };
    return apply(name, {});
  }

  Evaluate apply(const std::string& name, std::vector<Evaluate> arguments) {
    const Symbol& found = symbol(name);
    if (arguments.size() != found.arguments)
      throw InputError(formula_.place_, "'{}' in \"{}\" has {} values in brackets. Give it {}.",
                       name, tree_.text(), arguments.size(), found.arguments);
    std::vector<double> values(arguments.size());
    return [&found, arguments = std::move(arguments), values]() mutable {
      std::ranges::transform(arguments, values.begin(), [](const auto& each) { return each(); });
      return found.function(values);
    };
  }

  Evaluate call(const Node& node) {
    const auto& name = node.name;
    const Family* family = find_family(name);
    if (++depth_ > 50) throw InputError(formula_.place_, "is nested too deeply. Split it up.");
    const bool was_fixed = std::exchange(formula_.is_fixed_, true);
    std::vector<Evaluate> arguments(node.arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = compile(tree_.argument(node, i));
    --depth_;
    const bool is_fixed = formula_.is_fixed_;
    formula_.is_fixed_ = was_fixed && is_fixed && family == nullptr;
    if (family == nullptr) return apply(name, std::move(arguments));

    if (site_.stream.empty())
      throw InputError(formula_.place_,
                       "\"{}\" draws a random number, which has no meaning here. Draw it in a "
                       "parameter, or at an event, and use it by name.",
                       tree_.text());
    formula_.draws_ = true;
    std::vector<double> values(arguments.size());
    return Draw{family, &scope_.streams[site_.stream], &scope_,  0,
                values, std::move(arguments),          is_fixed, formula_.place_};
  }

  Formula& formula_;
  const FormulaTree& tree_;
  Scope& scope_;
  const Site& site_;
  int depth_ = 0;
};

Formula::Formula(double constant) : evaluate_([constant] { return constant; }) {}

Formula::Formula(const Setting& setting, Scope& scope, const Site& site)
    : Formula(setting.is_text() ? Formula(setting.text(), setting.place(), scope, site)
                                : Formula(setting.number())) {
  place_ = setting.place();
}

Formula::Formula(std::string text, Place place, Scope& scope, const Site& site)
    : place_(std::move(place)) {
  const auto owns = [&](const std::string& name) {
    const Symbol* found = scope.find(name, site.within);
    if (find_family(name) != nullptr || (found != nullptr && found->function)) return true;
    const bool is_dotted = name.find('.') != std::string::npos;
    if (!is_dotted && nearest_word(name, family_names()).empty()) return false;
    throw InputError(place_, "there is no function '{}'. {}", name,
                     suggest(name, is_dotted ? scope.names() : family_names()));
  };
  tree_ = std::make_shared<const FormulaTree>(std::move(text), place_, owns);
  evaluate_ = Compiler(*this, scope, site).compile(tree_->root());
}

void Formula::check(double value, const Bounds& bounds) const {
  if (is_within(value, bounds)) return;
  throw InputError(place_, "{}is {:g}. Make it {}.", tree_ ? "\"" + tree_->text() + "\" " : "",
                   value, describe(bounds));
}

int Formula::add_to(FormulaSwitches& switches,
                    const std::function<int(const double*)>& term_of) const {
  if (!tree_) return is_fixed_ ? switches.number(evaluate_()) : switches.unknown();
  return switches.add(*tree_, [&](const FormulaTree::Node& node, std::vector<int> arguments) {
    const auto found = symbols_.find(node.name);
    const Symbol* symbol = found != symbols_.end() ? found->second : nullptr;
    if (symbol != nullptr && node.operation == FormulaOperation::name && symbol->value != nullptr)
      return term_of(symbol->value);
    if (symbol != nullptr && symbol->function && symbol->is_parameter)
      return switches.call(symbol->function, std::move(arguments));
    return switches.unknown(std::move(arguments));
  });
}

}  // namespace fieldcast::twin
