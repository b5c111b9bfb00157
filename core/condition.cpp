#include "core/condition.hpp"

#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "core/formula_parser.hpp"

namespace fieldcast {
namespace {

template <typename Comparison>
double compare_past_rounding(double left, double right) {
  // STEP files commonly hold twelve digits.
  constexpr double rounding = 5e-12;
  const bool same = std::abs(left - right) < rounding * std::abs(right);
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

}  // namespace fieldcast
