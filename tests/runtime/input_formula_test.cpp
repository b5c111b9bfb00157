#include "runtime/validity/input_formula.hpp"

#include "core/expression.hpp"
#include "core/random.hpp"
#include "core/section.hpp"
#include "tests/runtime/allocations.hpp"
#include "tests/support/support.hpp"

namespace fieldcast {
namespace {

const std::vector<Input> formula_inputs{{"a", 0, 1, 0.5}, {"b", 0, 1, 0.5}};

Expression in_a_study(const std::string& text) {
  return {Section::parse("c = '" + text + "'", "s.toml").at("c"), formula_inputs, "xT"};
}

TEST(InputFormula, AllocatesNothing) {
  const InputFormula formula("0 < a < b ? interp(a, 0, 1, b, 3) * (a + b) : 0", formula_inputs);
  const std::array point{0.25, 0.5};
  const auto before = test::allocation_count();
  const double value = formula(point.data());
  EXPECT_EQ(test::allocation_count(), before);
  EXPECT_EQ(value, 1.5);
}

TEST(InputFormula, NamesThePartsThroughWhichInputsAct) {
  EXPECT_THAT(input_parts("a * exp(-b) * sin(x) / b + (a > 1 ? T : 2)", formula_inputs),
              testing::ElementsAre("a * exp(-b)", "1/(b)", "(a > 1)!=0"));
  EXPECT_THAT(input_parts("3 * x", formula_inputs), testing::IsEmpty());
}

TEST(InputFormula, KnowsALinearForm) {
  for (const auto* text : {"2 - a * sin(x) / 3 + b", "x > 1 ? -a : b", "interp(x, 0, a, 1, b)"})
    EXPECT_TRUE(is_linear(text, formula_inputs)) << text;
  for (const auto* text :
       {"a * b", "1 / a", "abs(a - 0.3) < 1e-9 ? 0 : a", "interp(a, 0, 0, 1, 1)"})
    EXPECT_FALSE(is_linear(text, formula_inputs)) << text;
  EXPECT_EQ(with_inputs_fixed("(b) * a^b", formula_inputs, std::span(formula_inputs).last(1)),
            "(0.5) * a^(0.5)");
}

TEST(InputFormula, SeparatesTheInputsFromThePlace) {
  RandomStream random(2, "formulas");
  for (const std::string text :
       {"a * x * b - (x - a)^2 / (b * T)", "a < 0.3 ? -x * b : x + a", "7", "x > 0.5 ? sin(a) : T",
        "a * x + a * T", "x < 0.5 ? a * sqrt(0.5 - x) : 0"}) {
    const auto terms = affine_terms(text, formula_inputs).value_or(std::vector<AffineTerm>());
    for (int i = 0; i < 20; ++i) {
      const std::array point{random.uniform(), 1 + random.uniform()};
      const Locals locals{.x = random.uniform(), .T = 1 + random.uniform()};
      double sum = 0;
      for (const auto& [coefficient, shape] : terms)
        sum += InputFormula(coefficient, formula_inputs)(point.data()) *
               in_a_study(shape)(std::array{0.0, 0.0}, locals);
      ASSERT_NEAR(sum, in_a_study(text)(point, locals), 1e-12) << text;
    }
  }
  for (const auto* text : {"exp(a * x)", "x < a ? 1 : 0", "1 / (a + x)", "abs(a * x)"})
    EXPECT_FALSE(affine_terms(text, formula_inputs)) << text;
}

}  // namespace
}  // namespace fieldcast
