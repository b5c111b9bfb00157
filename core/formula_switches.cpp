#include "core/formula_switches.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace fieldcast {

FormulaSwitches::Term FormulaSwitches::make(Part part) {
  for (const Term argument : part.arguments) {
    const Part& inner = terms_[argument];
    part.is_known = part.is_known && inner.is_known;
    part.moves = part.moves || inner.moves;
    part.leads = part.leads || inner.leads;
    part.may_jump = part.may_jump || inner.may_jump;
    part.switches = std::min(part.switches + inner.switches, 2);
    part.sharpest = std::max(part.sharpest, inner.sharpest);
  }
  for (const auto& trigger : part.triggers) {
    part.switches = std::min(part.switches + (trigger.is_periodic ? 2 : 1), 2);
    part.sharpest = std::max(part.sharpest, trigger.kind);
  }
  terms_.push_back(std::move(part));
  return static_cast<Term>(terms_.size()) - 1;
}

FormulaSwitches::Term FormulaSwitches::moving(std::size_t index, bool leads) {
  first_.resize(std::max(first_.size(), index + 1));
  last_.resize(first_.size());
  return make({.operation = Op::name, .index = index, .moves = true, .leads = leads});
}

FormulaSwitches::Term FormulaSwitches::fixed(const double* value) {
  return make({.operation = Op::name, .address = value});
}

FormulaSwitches::Term FormulaSwitches::call(std::function<double(std::span<const double>)> function,
                                            std::vector<Term> arguments) {
  return make(
      {.operation = Op::call, .arguments = std::move(arguments), .function = std::move(function)});
}

FormulaSwitches::Term FormulaSwitches::unknown(std::vector<Term> parts) {
  return make({.operation = Op::call, .arguments = std::move(parts), .is_known = false});
}

FormulaSwitches::Term FormulaSwitches::number(double value) {
  return make({.range = {value, value}});
}

FormulaSwitches::Term FormulaSwitches::plain(Op operation, std::vector<Term> arguments) {
  return make({.operation = operation, .arguments = std::move(arguments)});
}

FormulaSwitches::Term FormulaSwitches::as_test(Term term) {
  return is_test(terms_[term].operation) ? term : operate(Op::unequal, {term, number(0)});
}

FormulaSwitches::Term FormulaSwitches::operate(Op operation, std::vector<Term> arguments) {
  auto triggers = triggers_of(operation, arguments);
  std::erase_if(triggers, [&](const Trigger& trigger) {
    return !terms_[trigger.driver].is_known || !terms_[trigger.driver].leads;
  });
  bool jumps = is_comparison(operation) || (operation >= Op::sign && operation <= Op::mod);
  for (std::size_t i = 3; operation == Op::interp && i < arguments.size(); i += 2) {
    const Part &row = terms_[arguments[i]], &previous = terms_[arguments[i - 2]];
    jumps = jumps || row.operation != Op::number || row.range.low == previous.range.low;
  }
  jumps = jumps && !triggers.empty();
  return make({.operation = operation,
               .arguments = std::move(arguments),
               .triggers = std::move(triggers),
               .may_jump = jumps});
}

std::vector<FormulaSwitches::Trigger> FormulaSwitches::triggers_of(
    Op operation, std::span<const Term> arguments) {
  if (std::ranges::none_of(arguments, [&](Term term) { return moves(term); })) return {};
  const Term a = arguments.front(), b = arguments.back();
  const auto excess = [&](Term of, Term over) {
    return Trigger{plain(Op::subtract, {of, over}), Kind::corner};
  };
  switch (operation) {
    case Op::less:
    case Op::at_least:
    case Op::min:
    case Op::max:
      return {excess(a, b)};
    case Op::greater:
    case Op::at_most:
      return {excess(b, a)};
    case Op::equal:
    case Op::unequal:
      return {excess(a, b), excess(b, a)};
    case Op::sign:
      return {{a, Kind::corner}, excess(number(0), a)};
    case Op::abs:
    case Op::atan2:
      return {{a, Kind::corner}};
    case Op::floor:
      return {{a, Kind::corner, true}};
    case Op::ceil:
      return {{plain(Op::negate, {a}), Kind::corner, true}};
    case Op::rint:
      return {{plain(Op::add, {a, number(0.5)}), Kind::corner, true}};
    case Op::mod:
      return {{plain(Op::divide, {a, b}), Kind::corner, true}};
    case Op::sin:
    case Op::cos:
    case Op::tan:
      return {{plain(Op::divide, {a, number(std::numbers::pi / 2)}), Kind::turn, true}};
    case Op::power:
    case Op::sqrt:
    case Op::exp:
    case Op::log:
    case Op::ln:
    case Op::atan:
    case Op::cosh:
    case Op::tanh:
      return {{a, Kind::turn}};
    case Op::divide:
      return {{b, Kind::turn}};
    case Op::multiply:
      if (!moves(a) || !moves(b)) return {};
      return {{a, Kind::turn}, {b, Kind::turn}};
    case Op::interp: {
      std::vector<Trigger> rows;
      for (std::size_t i = 1; i < arguments.size(); i += 2) rows.push_back(excess(a, arguments[i]));
      return rows;
    }
    default:
      return {};
  }
}

FormulaSwitches::Term FormulaSwitches::add(const FormulaTree& tree, const Resolve& resolve) {
  std::vector<Term> made;
  made.reserve(tree.nodes().size());
  for (const auto& node : tree.nodes()) {
    const Op operation = node.operation;
    std::vector<Term> arguments(node.arguments.size());
    std::ranges::transform(node.arguments, arguments.begin(), [&](int i) { return made[i]; });
    const bool joins = operation == Op::both || operation == Op::either;
    if (joins || operation == Op::choice) arguments[0] = as_test(arguments[0]);
    if (joins) arguments[1] = as_test(arguments[1]);

    if (operation == Op::number) {
      made.push_back(number(node.number));
    } else if (operation == Op::name || operation == Op::call) {
      made.push_back(resolve(node, std::move(arguments)));
    } else if (operation >= Op::min && operation <= Op::avg) {
      Term all = arguments[0];
      for (const Term next : std::span(arguments).subspan(1))
        all = operate(operation <= Op::max ? operation : Op::add, {all, next});
      const auto count = static_cast<double>(arguments.size());
      made.push_back(operation == Op::avg ? plain(Op::divide, {all, number(count)}) : all);
    } else {
      made.push_back(operate(operation, std::move(arguments)));
    }
  }
  return made.back();
}

void FormulaSwitches::watch(Term formula) {
  if (terms_[formula].switches > 0) watched_.push_back(formula);
}

/// Visits each operation after its arguments. So by then they are known not to switch before the
/// best that has been found, and their bounds up to there can be trusted.
class FormulaSwitches::Search {
 public:
  Search(FormulaSwitches& owner, double from, double to, Kind least, const Move& move)
      : owner_(owner),
        terms_(owner.terms_),
        move_(move),
        from_(from),
        least_(least),
        number_(++owner.clock_),
        best_{Kind::none, to, to} {}

  FormulaSwitch run() {
    for (const Term formula : owner_.watched_) visit(formula, false);
    return best_;
  }

 private:
  /// Within a driver, switches of every kind count.
  void visit(Term term, bool is_driver) {
    Part& part = terms_[term];
    if (part.sharpest < (is_driver ? Kind::turn : least_)) return;
    if (part.searched == number_ && (part.was_driver || !is_driver)) return;
    part.searched = number_;
    part.was_driver = is_driver;
    const auto counts = [&](const Trigger& trigger) { return is_driver || trigger.kind >= least_; };
    const bool drives = is_driver || std::ranges::any_of(part.triggers, counts);

    // What cannot bear on the value at present is left out, since it may switch very often.
    if (part.operation == Op::choice && terms_[part.arguments[0]].is_known) {
      visit(part.arguments[0], drives);
      return visit(part.arguments[value(part.arguments[0], from_) != 0 ? 1 : 2], drives);
    }
    if (const auto decider = deciding_argument(part)) return visit(*decider, drives);
    for (const Term argument : part.arguments) visit(argument, drives);
    for (const auto& trigger : part.triggers)
      if (counts(trigger)) follow(trigger);
  }

  /// A factor that is zero until it switches, or a test that settles an && or an || by itself.
  std::optional<Term> deciding_argument(const Part& part) {
    if (part.operation != Op::multiply && part.operation != Op::both &&
        part.operation != Op::either)
      return {};
    for (const Term argument : part.arguments)
      if (const Part& inner = terms_[argument];
          inner.is_known && (!inner.moves || is_test(inner.operation)) &&
          value(argument, from_) == (part.operation == Op::either ? 1 : 0))
        return argument;
    return {};
  }

  void follow(const Trigger& trigger) {
    constexpr double endless = std::numeric_limits<double>::infinity();
    driver_ = trigger.driver;
    const Sample first = sample(from_);
    const double cell = std::floor(first.value);
    side_ = trigger.is_periodic ? Bracket{cell, std::nextafter(cell + 1, -endless)}
            : first.value < 0   ? Bracket{-endless, -std::numeric_limits<double>::denorm_min()}
                                : Bracket{0, endless};
    if (has_left(first.value)) side_.high = first.value;
    const Sample last = sample(best_.before);
    // Bounds could never prove that of a - a, say.
    const bool is_level = last.value == first.value &&
                          sample(std::lerp(first.at, last.at, 0.382)).value == first.value;
    finest_ = 0x1p-40 * (last.at - first.at);
    work_ = 0;
    if ((!is_level && find_exit(first, last, 0)) ||
        (best_.kind != Kind::none && trigger.kind > best_.kind && has_left(sample(best_.at).value)))
      best_.kind = trigger.kind;
  }

  [[nodiscard]] bool has_left(double value) const {
    return value < side_.low || value > side_.high;
  }

  /// Whether the driver leaves its side after `first`, where it has not yet, and up to `last`.
  bool find_exit(const Sample& first, const Sample& last, int depth) {
    const bool ends_outside = has_left(last.value);
    const double next = std::nextafter(first.at, last.at);
    if (next >= last.at || last.at - first.at < 1e-110) {
      if (ends_outside) best_ = {best_.kind, first.at, last.at};
      return ends_outside;
    }
    double middle = std::midpoint(first.at, last.at);
    if (!ends_outside) {
      // Where bounds stay too wide to decide, the search gets coarser, so that it comes to an end.
      if (++work_ % 256 == 0) finest_ *= 2;
      if (last.at - first.at < finest_) return false;
      const auto [low, high] = bounds(driver_, first.at, last.at);
      if (!has_left(low) && !has_left(high)) return false;
    } else if (depth % 3 != 2) {
      const double border = last.value < side_.low ? side_.low : side_.high;
      const double share = (border - first.value) / (last.value - first.value);
      if (share >= 0)
        middle = std::clamp(first.at + share * (last.at - first.at), next,
                            std::nextafter(last.at, first.at));
    }
    const Sample between = sample(middle);
    return find_exit(first, between, depth + 1) || find_exit(between, last, depth + 1);
  }

  Sample sample(double at) { return {at, value(driver_, at)}; }
  double value(Term term, double at) { return bounds(term, at, at).low; }

  Bracket bounds(Term term, double from, double to) {
    const auto place = [&](double at, std::vector<double>& values) {
      if (move_)
        move_(at, values);
      else
        std::ranges::fill(values, at);
    };
    place(from, owner_.first_);
    if (to == from)
      owner_.last_ = owner_.first_;
    else
      place(to, owner_.last_);
    ++owner_.clock_;
    return bounds(term);
  }

  Bracket bounds(Term term) {
    Part& part = terms_[term];
    if (part.operation == Op::number || part.bounded >= (part.moves ? owner_.clock_ : number_))
      return part.range;
    part.bounded = owner_.clock_;
    if (part.address != nullptr) return part.range = {*part.address, *part.address};
    if (part.operation == Op::name)
      return part.range = hull(owner_.first_[part.index], owner_.last_[part.index]);
    if (part.operation == Op::choice)
      return part.range = bounds(part.arguments[bounds(part.arguments[0]).low != 0 ? 1 : 2]);
    if (part.operation == Op::call || part.operation == Op::interp)
      return part.range =
                 hull(apply_at_ends(part, &Bracket::low), apply_at_ends(part, &Bracket::high));

    const auto apply = rule_of(part.operation).apply;
    const Bracket a = bounds(part.arguments.front());
    const Bracket b = part.arguments.size() > 1 ? bounds(part.arguments.back()) : Bracket();
    const auto along_a = [&](double right) {
      const double first = apply(a.low, right, 0);
      return hull(first, a.low < a.high ? apply(a.high, right, 0) : first);
    };
    part.range = along_a(b.low);
    if (b.low < b.high) {
      const Bracket other = along_a(b.high);
      part.range = {std::min(part.range.low, other.low), std::max(part.range.high, other.high)};
    }
    return part.range;
  }

  [[gnu::noinline]] double apply_at_ends(const Part& part, double Bracket::*end) {
    std::vector<double> values(part.arguments.size());
    std::ranges::transform(part.arguments, values.begin(),
                           [&](Term argument) { return bounds(argument).*end; });
    return part.function ? part.function(values)
                         : along_curve(values[0], std::span(values).subspan(1));
  }

  static Bracket hull(double a, double b) { return {std::min(a, b), std::max(a, b)}; }

  FormulaSwitches& owner_;
  std::vector<Part>& terms_;
  const Move& move_;
  double from_;
  Kind least_;
  std::uint64_t number_;
  FormulaSwitch best_;

  Term driver_ = 0;
  Bracket side_;  ///< The values that the driver may take without a switch.
  double finest_ = 0;
  int work_ = 0;
};

FormulaSwitch FormulaSwitches::next(double from, double to, Kind least, const Move& move) {
  for (;;) {
    const auto found = Search(*this, from, to, least, move).run();
    if (found.kind == Kind::none || found.kind >= least) return found;
    from = found.at;
  }
}

}  // namespace fieldcast
