#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "core/formula_tree.hpp"

namespace fieldcast {

/// A point at which a formula jumps, has a kink, or stops being monotonic.
struct FormulaSwitch {
  enum class Kind {
    none,
    /// A smooth part has a peak, a trough or its steepest slope: a quarter period of a sine, the
    /// zero of a square or of an exponent. A narrow pulse has one at its top.
    turn,
    /// A jump or a kink: of a comparison, `mod`, `floor`, `abs`, `min`, `interp` and the like.
    corner,
  };
  Kind kind = Kind::none;
  double before = -std::numeric_limits<double>::infinity();  ///< The last value on the old side.
  double at = -std::numeric_limits<double>::infinity();      ///< The first value on the new side.
};

/// Finds where formulas switch as one variable advances, such as the time: exactly, however brief
/// and however often repeated a pulse is. Between two switches each operation is monotonic in its
/// arguments, so interval arithmetic can prove that a stretch holds none.
class FormulaSwitches {
 public:
  /// A value that formulas are built from. Formulas may share them.
  using Term = int;
  /// Gives the term for a name or a call, from those of its arguments.
  using Resolve = std::function<Term(const FormulaTree::Node&, std::vector<Term>)>;
  /// Writes the values that move with the variable. Each must be monotonic over a search.
  using Move = std::function<void(double variable, std::span<double> values)>;

  /// A term for value `index` of a search's `move`, or for the variable itself if there is no
  /// `move`. Switches are sought only in terms that depend on a value with `leads` set.
  Term moving(std::size_t index = 0, bool leads = true);
  Term number(double value);
  /// A value that stays the same during a search.
  Term fixed(const double* value);
  /// A function that is constant between its arguments' switches, such as a table's.
  Term call(std::function<double(std::span<const double>)> function, std::vector<Term> arguments);
  /// A value that cannot be predicted. The switches of its `parts` are still found.
  Term unknown(std::vector<Term> parts = {});
  Term add(const FormulaTree& tree, const Resolve& resolve);

  /// Includes a formula in the searches.
  void watch(Term formula);
  [[nodiscard]] bool is_empty() const { return watched_.empty(); }
  [[nodiscard]] bool may_jump(Term term) const { return terms_[term].may_jump; }
  /// Whether the term may jump and jump back, so that the ends of an interval show no change.
  [[nodiscard]] bool may_pulse(Term term) const {
    return terms_[term].may_jump && terms_[term].switches > 1;
  }

  /// The first switch in (from, to] whose kind is `least` or sharper. If there is none, the result
  /// lies at `to`.
  FormulaSwitch next(double from, double to, FormulaSwitch::Kind least = FormulaSwitch::Kind::turn,
                     const Move& move = {});

 private:
  using Op = FormulaOperation;
  using Kind = FormulaSwitch::Kind;

  struct Bracket {
    double low = 0;
    double high = 0;
  };
  /// An operation switches when its `driver` changes sign, or passes a whole number.
  struct Trigger {
    Term driver;
    Kind kind;
    bool is_periodic = false;
  };
  struct Part {
    Op operation = Op::number;
    std::vector<Term> arguments;
    const double* address = nullptr;
    std::size_t index = 0;
    std::function<double(std::span<const double>)> function;
    Bracket range;  ///< A number's value, or the last bounds found.
    std::vector<Trigger> triggers;
    bool is_known = true;
    bool moves = false;
    bool leads = false;
    bool may_jump = false;
    int switches = 0;  ///< The number of switching operations in the term: 0, 1, or 2 for more.
    Kind sharpest = Kind::none;
    std::uint64_t bounded = 0;  ///< The value of `clock_` when `range` was computed.
    std::uint64_t searched = 0;
    bool was_driver = false;
  };
  struct Sample {
    double at;
    double value;
  };
  class Search;

  Term make(Part part);
  [[nodiscard]] bool moves(Term term) const { return terms_[term].moves; }
  /// Makes a term that has no triggers of its own.
  Term plain(Op operation, std::vector<Term> arguments);
  Term operate(Op operation, std::vector<Term> arguments);
  Term as_test(Term term);
  [[nodiscard]] std::vector<Trigger> triggers_of(Op operation, std::span<const Term> arguments);

  std::vector<Part> terms_;
  std::vector<Term> watched_;
  std::vector<double> first_, last_;  ///< The moving values at the two ends of an interval.
  std::uint64_t clock_ = 0;
};

}  // namespace fieldcast
