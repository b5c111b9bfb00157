#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/expression.hpp"
#include "core/section.hpp"
#include "twin/definition/stream.hpp"
#include "twin/instants.hpp"

namespace fieldcast {
class FormulaSwitches;
class FormulaTree;
}  // namespace fieldcast

namespace fieldcast::twin {

/// What a name in a formula stands for: a stored value, or a function of `arguments` numbers.
struct Symbol {
  double* value = nullptr;
  std::function<double(std::span<const double>)> function;
  std::size_t arguments = 0;
  bool is_parameter = false;  ///< Whether it changes only when Scope::epoch does.
};

/// The names and random streams of one model. A name may have dots, which nest namespaces.
class Scope {
 public:
  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() = default;

  /// Defines a value with a stable address. Throws InputError for a name that is taken or invalid.
  double& define(const std::string& name, const Place& place, bool is_parameter = false);
  /// Like define(), for a generated name that need not be a valid identifier.
  double& define_any(const std::string& name, const Place& place, bool is_parameter = false);
  void define(const std::string& name, const Place& place, Symbol symbol);

  /// Looks in the namespace `within`, such as "line.cell.", then outwards. Null if it is unknown.
  [[nodiscard]] const Symbol* find(const std::string& name, std::string within = {});
  [[nodiscard]] std::vector<std::string> names() const;

  /// Called for an unknown name, which it may define.
  std::function<void(const std::string&)> on_unknown;
  std::map<std::string, Stream> streams;
  std::uint64_t epoch = 1;
  /// The relative tolerance within which values count as equal in formulas.
  double rounding = time_rounding;

 private:
  std::map<std::string, Symbol> symbols_;
  std::deque<double> values_;
};

/// The namespace that holds `name`: "line.cell." for "line.cell.press".
[[nodiscard]] std::string namespace_of(const std::string& name);

/// Where a formula stands in its model.
struct Site {
  std::string within;  ///< Its namespace.
  std::string stream;  ///< The name of its random stream. Empty where random draws are not allowed.
};

/// A number or formula in a model file. Beside what a study's formulas have, it may use its
/// scope's names and draw from distributions, as in "2 + exponential(mean)". Each draw and table
/// look-up in it is made at every evaluation, also on the side of a choice that is not taken.
class Formula {
 public:
  Formula() : Formula(0.0) {}
  explicit Formula(double constant);
  explicit Formula(std::function<double()> function)
      : evaluate_(std::move(function)), is_fixed_(false) {}
  Formula(const Setting& setting, Scope& scope, const Site& site = {});
  Formula(std::string text, Place place, Scope& scope, const Site& site = {});

  double operator()() const { return evaluate_(); }
  /// Throws InputError, naming the place, for a value outside `bounds` or not finite.
  [[nodiscard]] double within(const Bounds& bounds) const {
    const double value = evaluate_();
    if (!(value > bounds.low && value < bounds.high)) [[unlikely]]
      check(value, bounds);
    return value;
  }

  [[nodiscard]] const Place& place() const { return place_; }
  /// Null unless it was read from text.
  [[nodiscard]] const FormulaTree* tree() const { return tree_.get(); }
  /// The symbols that the formula uses, and the stored values that it reads.
  [[nodiscard]] const std::map<std::string, const Symbol*>& symbols() const { return symbols_; }
  [[nodiscard]] const std::set<const double*>& reads() const { return reads_; }
  [[nodiscard]] bool draws() const { return draws_; }
  [[nodiscard]] bool is_zero() const { return !tree_ && is_fixed_ && evaluate_() == 0; }
  /// Whether it draws nothing and reads only parameters.
  [[nodiscard]] bool is_fixed() const { return is_fixed_; }

  /// Makes it a term of `switches`. `term_of` gives the term for each stored value.
  int add_to(FormulaSwitches& switches, const std::function<int(const double*)>& term_of) const;

 private:
  class Compiler;
  void check(double value, const Bounds& bounds) const;

  std::function<double()> evaluate_;
  std::shared_ptr<const FormulaTree> tree_;
  Place place_;
  std::map<std::string, const Symbol*> symbols_;
  std::set<const double*> reads_;
  bool is_fixed_ = true;
  bool draws_ = false;
};

}  // namespace fieldcast::twin
