#include "core/condition.hpp"

#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/formula_parser.hpp"

namespace fieldcast {
namespace {

thread_local double* noted_gaps = nullptr;
thread_local const double* given_gaps = nullptr;

template <typename Comparison>
double compare_past_rounding(double left, double right) {
  // STEP files commonly hold twelve digits.
  constexpr double rounding = 5e-12;
  const bool same = std::abs(left - right) < rounding * std::abs(right);
  if (noted_gaps != nullptr) *noted_gaps++ = same ? 0 : left - right;
  if (given_gaps != nullptr) return Comparison()(*given_gaps++, 0) ? 1 : 0;
  return Comparison()(same ? right : left, right) ? 1 : 0;
}

/// The parser's own comparisons cannot be replaced, so ours are spelled with a '~' before them.
std::string with_marked_comparisons(std::string_view text) {
  std::string marked;
  bool in_comparison = false;
  for (const char letter : text) {
    const bool compares = std::string_view("<>=!").find(letter) != std::string_view::npos;
    if (compares && !in_comparison) marked += '~';
    in_comparison = compares;
    marked += letter;
  }
  return marked;
}

}  // namespace

struct Condition::Tolerant {
  mu::Parser parser;
  std::vector<double> inputs;
  Locals position;
};

Condition::Condition(const Setting& setting, std::span<const Input> inputs)
    : written_(setting, inputs, "xyz"), tolerant_(std::make_shared<Tolerant>()) {
  auto& parser = tolerant_->parser;
  parser.DefineOprt("~<", compare_past_rounding<std::less<>>, mu::prCMP);
  parser.DefineOprt("~<=", compare_past_rounding<std::less_equal<>>, mu::prCMP);
  parser.DefineOprt("~>", compare_past_rounding<std::greater<>>, mu::prCMP);
  parser.DefineOprt("~>=", compare_past_rounding<std::greater_equal<>>, mu::prCMP);
  parser.DefineOprt("~==", compare_past_rounding<std::equal_to<>>, mu::prCMP);
  parser.DefineOprt("~!=", compare_past_rounding<std::not_equal_to<>>, mu::prCMP);
  tolerant_->inputs = nominal_values(inputs);
  const auto text = written_.text();
  compile_formula(parser, with_marked_comparisons(text), text, written_.place(),
                  [&](const std::string& name) {
                    const auto input = std::ranges::find(inputs, name, &Input::name);
                    if (input != inputs.end()) return &tolerant_->inputs[input - inputs.begin()];
                    auto& position = tolerant_->position;
                    return name == "x" ? &position.x : name == "y" ? &position.y : &position.z;
                  });
}

bool Condition::operator()(std::span<const double> inputs, const Locals& position) const {
  std::copy_n(inputs.begin(), std::min(inputs.size(), tolerant_->inputs.size()),
              tolerant_->inputs.begin());
  tolerant_->position = position;
  const double value = tolerant_->parser.Eval();
  // The formula as written reports a value that is not a number.
  return (std::isfinite(value) ? value : written_(inputs, position)) != 0;
}

std::size_t Condition::comparisons() const {
  return std::ranges::count(with_marked_comparisons(written_.text()), '~');
}

void Condition::gaps(std::span<const double> inputs, const Locals& position,
                     std::span<double> result) const {
  std::ranges::fill(result, 1);
  noted_gaps = result.data();
  static_cast<void>((*this)(inputs, position));
  noted_gaps = nullptr;
}

bool Condition::operator()(std::span<const double> inputs, const Locals& position,
                           std::span<const double> gaps) const {
  given_gaps = gaps.data();
  const bool holds = (*this)(inputs, position);
  given_gaps = nullptr;
  return holds;
}

}  // namespace fieldcast
