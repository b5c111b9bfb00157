#include "twin/plant/arrival_rate.hpp"

#include <algorithm>
#include <numeric>

namespace fieldcast::twin {

std::optional<std::string> ArrivalRate::mean_of(const Formula& interval) {
  enum class Form { certain, exponential, other };
  const FormulaTree* tree = interval.tree();
  if (tree == nullptr) return {};
  std::string text = tree->text();
  std::vector<Form> forms;
  forms.reserve(tree->nodes().size());
  for (const auto& node : tree->nodes()) {
    const auto count = [&](Form form) {
      return std::ranges::count(node.arguments, form, [&](int i) { return forms[i]; });
    };
    const auto is = [&](std::size_t i, Form form) { return forms[node.arguments[i]] == form; };
    const bool is_certain = count(Form::certain) == std::ssize(node.arguments);
    const bool draws =
        node.operation == FormulaOperation::call && find_family(node.name) != nullptr;
    bool is_exponential = draws && is_certain && node.name == "exponential";
    if (is_exponential)
      text.replace(text.find(node.name, node.from), node.name.size(), node.name.size(), ' ');
    else if (node.operation == FormulaOperation::choice)
      is_exponential = is(0, Form::certain) && count(Form::exponential) == 2;
    else if (node.operation == FormulaOperation::multiply)
      is_exponential = count(Form::certain) == 1 && count(Form::exponential) == 1;
    else if (node.operation == FormulaOperation::divide)
      is_exponential = is(0, Form::exponential) && is(1, Form::certain);
    forms.push_back(is_exponential         ? Form::exponential
                    : is_certain && !draws ? Form::certain
                                           : Form::other);
  }
  if (forms.back() != Form::exponential) return {};
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == a; }),
      text.end());
  return text;
}

bool ArrivalRate::reads_clock(const Formula& formula) {
  // A frame may have a parameter or a variable of that name.
  const auto found = formula.symbols().find("t");
  return found != formula.symbols().end() && found->second->value == nullptr;
}

ArrivalRate::ArrivalRate(const std::string& text, const Formula& written) {
  scope_.rounding = 0;
  for (const auto& [name, symbol] : written.symbols()) {
    if (name == "t" && reads_clock(written)) {
      scope_.define(name, {}, Symbol{.value = &time_});
      continue;
    }
    follows_events_ = follows_events_ || !symbol->is_parameter;
    if (symbol->arguments > 0)
      scope_.define(name, {}, *symbol);
    else
      copies_.push_back({symbol, &scope_.define_any(name, {})});
  }
  rate_ = Formula(text, written.place(), scope_);
  switches_.watch(rate_.add_to(switches_, [&](const double* value) {
    return value == &time_ ? switches_.moving() : switches_.fixed(value);
  }));
}

bool ArrivalRate::is_stale() const {
  return std::ranges::any_of(copies_, [](const Copy& copy) {
    const double value = copy.present();
    return value != *copy.value && !(std::isnan(value) && std::isnan(*copy.value));
  });
}

void ArrivalRate::refresh() {
  for (const auto& copy : copies_) *copy.value = copy.present();
}

bool ArrivalRate::visit(StateSerializer& snapshot) {
  std::size_t visited = 0;
  snapshot.list("rate_reads", copies_.size(), [&](StateSerializer& item, std::size_t i) {
    double spare = 0;
    item.number("value", i < copies_.size() ? *copies_[i].value : spare, true);
    ++visited;
  });
  return visited == copies_.size();
}

double ArrivalRate::at(double time) {
  time_ = time;
  return rate_.within(non_negative);
}

/// Five-point Gauss-Lobatto quadrature, which samples the ends, where any narrow peak lies.
double ArrivalRate::lobatto(double from, double to) {
  const double middle = std::midpoint(from, to);
  const double half = (to - from) / 2;
  const double reach = half * std::sqrt(3.0 / 7);
  return half *
         (9 * (at(from) + at(to)) + 49 * (at(middle - reach) + at(middle + reach)) +
          64 * at(middle)) /
         90;
}

double ArrivalRate::area(double from, double to) {
  const double middle = std::midpoint(from, to);
  return lobatto(from, middle) + lobatto(middle, to);
}

ArrivalRate::Reach ArrivalRate::integrate(double from, double to, double wanted) {
  constexpr double first_time = 1e-30, last_time = 1e30;
  const double first_rate = at(from);
  if (!rate_.reads().contains(&time_)) {
    if (first_rate == 0) return {INFINITY, 0};
    return std::isinf(wanted) ? Reach{to, first_rate * (to - from)}
                              : Reach{from + wanted / first_rate, wanted};
  }
  double length = std::max(from, first_time);
  if (first_rate > 0) length = std::min(length, 2 * wanted / first_rate);
  double gathered = 0;
  for (int panels = 0; from < to && (panels < 1000 || std::isinf(wanted)); ++panels) {
    if (from > last_time) return {INFINITY, gathered};
    const auto next = switches_.next(from, std::clamp(from + length, std::nextafter(from, to), to));
    const double part = area(from, next.before);
    if (std::abs(part - lobatto(from, next.before)) > 1e-9 * (1 + part) &&
        is_before(from, next.before)) {
      length = (next.before - from) / 2;
      continue;
    }
    if (gathered + part >= wanted)
      return {time_of(from, next.before, wanted - gathered, part), wanted};
    gathered += part;
    from = next.at;
    if (next.kind == FormulaSwitch::Kind::none) length *= 4;
  }
  return {from, gathered};
}

/// Newton's method, kept inside its bracket.
double ArrivalRate::time_of(double from, double to, double wanted, double whole) {
  double early = from;
  double time = std::lerp(from, to, whole > wanted ? wanted / whole : 1);
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double excess = area(from, time) - wanted;
    const double better = time - excess / at(time);
    if (std::abs(excess) <= 1e-12 * wanted || is_same_instant(early, to) ||
        std::abs(better - time) <= 1e-15 * time)
      break;
    (excess < 0 ? early : to) = time;
    time = better > early && better < to ? better : std::midpoint(early, to);
  }
  return time;
}

}  // namespace fieldcast::twin
