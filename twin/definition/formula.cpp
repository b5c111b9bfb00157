#include "twin/definition/formula.hpp"

#include <fmt/format.h>
#include <muParser.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <utility>

#include "core/formula_parser.hpp"
#include "twin/definition/chain.hpp"

namespace fieldcast::twin {
namespace {

using Evaluate = std::function<double()>;

constexpr const char* name_letters =
    "0123456789_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::string without_margins(const std::string& text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

/// The parser handles arithmetic. Our own functions run before it, and leave it their results.
struct Parsed {
  struct Call {
    Evaluate evaluate;
    double result = 0;
  };
  std::deque<Call> calls;
  mu::Parser parser;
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

/// Turns text into a function. A lone number, name or call needs no parser, and so is quick both to
/// build and to evaluate.
class Formula::Compiler {
 public:
  Compiler(Formula& formula, Scope& scope, const Site& site)
      : formula_(formula), scope_(scope), site_(site) {}

  Evaluate compile(const std::string& written) {
    const auto text = without_margins(written);
    std::string rest;  // With each call of ours replaced by a name.
    std::map<std::string, Evaluate> calls;
    for (std::size_t at = 0; at < text.size();) {
      const auto from = at;
      const auto letter = static_cast<unsigned char>(text[at++]);
      if (std::isdigit(letter) || letter == '.') {
        double number = 0;
        const auto read = std::from_chars(&text[from], text.data() + text.size(), number);
        at = std::max<std::size_t>(at, read.ptr - text.data());
        if (read.ec == std::errc() && from == 0 && at == text.size())
          return [number] { return number; };
        formula_.literals_.push_back(number);
      } else if (std::isalpha(letter)) {
        at = std::min(text.find_first_not_of(name_letters, at), text.size());
        const auto name = text.substr(from, at - from);
        if (name == text && name != "pi") return value_of(name);
        const auto open = text.find_first_not_of(' ', at);
        const auto close = open < text.size() && text[open] == '(' ? closing_bracket(text, open)
                                                                   : std::string::npos;
        if (close != std::string::npos)
          if (auto made = call(name, text.substr(open + 1, close - open - 1))) {
            at = close + 1;
            if (from == 0 && at == text.size()) return made;
            rest += calls.emplace(fmt::format("_call{:04}", calls.size()), made).first->first + " ";
            continue;
          }
      }
      rest.append(text, from, at - from);
    }
    return parse(rest, calls);
  }

 private:
  Evaluate parse(const std::string& text, const std::map<std::string, Evaluate>& calls) {
    const auto parsed = std::make_shared<Parsed>();
    parsed->parser.DefineNameChars(name_letters);
    const auto bind = [&](const std::string& name) {
      if (const auto made = calls.find(name); made != calls.end())
        return &parsed->calls.emplace_back(Parsed::Call{made->second}).result;
      if (double* value = symbol(name).value) return value;
      return &parsed->calls.emplace_back(Parsed::Call{value_of(name)}).result;
    };
    compile_formula(parsed->parser, text, formula_.text_, formula_.place_, bind);
    auto evaluate = as_chain(parsed->parser);
    if (!evaluate) evaluate = [parsed] { return parsed->parser.Eval(); };
    if (parsed->calls.empty()) return evaluate;
    return [parsed, evaluate] {
      for (auto& each : parsed->calls) each.result = each.evaluate();
      return evaluate();
    };
  }

  const Symbol& symbol(const std::string& name) {
    const Symbol* found = scope_.find(name, site_.within);
    if (found == nullptr) {
      auto known = scope_.names();
      if (known.size() > 20 && nearest_word(name, known).empty()) {
        std::erase_if(known,
                      [&](auto& other) { return namespace_of(other) != namespace_of(name); });
        if (known.empty()) known = {"t"};
      }
      throw InputError(formula_.place_, "'{}' in \"{}\" is not known here. {}", name,
                       formula_.text_, suggest(name, known));
    }
    if (found->value != nullptr && formula_.reads_.insert(found->value).second &&
        found->is_parameter)
      formula_.parameters_.push_back(found->value);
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
                       name, formula_.text_, arguments.size(), found.arguments);
    std::vector<double> values(arguments.size());
    return [&found, arguments = std::move(arguments), values]() mutable {
      std::ranges::transform(arguments, values.begin(), [](const auto& each) { return each(); });
      return found.function(values);
    };
  }

  /// Empty if the function is not one of ours.
  Evaluate call(const std::string& name, const std::string& inside) {
    const Family* family = find_family(name);
    const Symbol* found = scope_.find(name, site_.within);
    if (family == nullptr && (found == nullptr || !found->function)) {
      if (!nearest_word(name, family_names()).empty() || name.find('.') != std::string::npos)
        throw InputError(
            formula_.place_, "there is no function '{}'. {}", name,
            suggest(name, name.find('.') == std::string::npos ? family_names() : scope_.names()));
      return {};
    }
    if (++depth_ > 50) throw InputError(formula_.place_, "is nested too deeply. Split it up.");
    const bool was_fixed = std::exchange(formula_.is_fixed_, true);
    std::vector<Evaluate> arguments;
    for (const auto& argument : split_outside_brackets(inside, ","))
      arguments.push_back(compile(argument));
    --depth_;
    const bool is_fixed = formula_.is_fixed_;
    formula_.is_fixed_ = was_fixed && is_fixed && family == nullptr;
    if (family == nullptr) return apply(name, std::move(arguments));

    if (site_.stream.empty())
      throw InputError(formula_.place_,
                       "\"{}\" draws a random number, which has no meaning here. Draw it in a "
                       "parameter, or at an event, and use it by name.",
                       formula_.text_);
    std::vector<double> values(arguments.size());
    return Draw{family, &scope_.streams[site_.stream], &scope_,  0,
                values, std::move(arguments),          is_fixed, formula_.place_};
  }

  Formula& formula_;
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
    : text_(std::move(text)), place_(std::move(place)) {
  evaluate_ = Compiler(*this, scope, site).compile(text_);
}

void Formula::check(double value, const Bounds& bounds) const {
  if (is_within(value, bounds)) return;
  throw InputError(place_, "{}is {:g}. Make it {}.", text_.empty() ? "" : "\"" + text_ + "\" ",
                   value, describe(bounds));
}

std::size_t closing_bracket(const std::string& text, std::size_t open) {
  for (int depth = 0; open < text.size(); ++open) {
    depth += static_cast<int>(text[open] == '(') - static_cast<int>(text[open] == ')');
    if (depth == 0) return open;
  }
  return std::string::npos;
}

std::vector<std::string> split_outside_brackets(const std::string& text,
                                                std::string_view separator) {
  std::vector<std::string> pieces;
  std::size_t from = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '(') {
      at = std::min(closing_bracket(text, at), text.size());
    } else if (text.compare(at, separator.size(), separator) == 0) {
      pieces.push_back(without_margins(text.substr(from, at - from)));
      from = at + separator.size();
    }
  }
  pieces.push_back(without_margins(text.substr(from)));
  return pieces;
}

}  // namespace fieldcast::twin
