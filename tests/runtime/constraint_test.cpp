#include "runtime/validity/constraint.hpp"

#include "core/expression.hpp"
#include "core/random.hpp"
#include "core/section.hpp"
#include "tests/support/support.hpp"

namespace fieldcast {
namespace {

using namespace test;

const std::vector<Input> constrained_inputs{{"a"}, {"b_2"}};

TEST(Constraint, MeansWhatItDoesInAStudy) {
  RandomStream random(1, "constraints");
  for (const std::string text :
       {"a + b_2 <= 1", "0.2 < a <= b_2 < 0.9", "a - b_2 - 0.1 > -a^2", "2^-a^2 < 1 / b_2 / 2",
        "a < .3 || b_2 > 0.5 && a > 0.7",
        "(a < 0.5 || b_2 < 5e-1) && max(a, b_2) >= min(0.4, sqrt(a))",
        "sin(pi * a) > abs(log(b_2))", "exp(-a) * cos(b_2) > tan(a) + log10(b_2) "}) {
    const Constraint constraint(text, constrained_inputs, {});
    const Expression peer(Section::parse("c = '" + text + "'", "s.toml").at("c"),
                          constrained_inputs);
    int held = 0;
    for (int i = 0; i < 200; ++i) {
      const std::array point{random.uniform(), random.uniform()};
      ASSERT_EQ(constraint.holds(point.data()), peer(point) != 0) << text;
      held += constraint.holds(point.data()) ? 1 : 0;
    }
    EXPECT_TRUE(held > 0 && held < 200) << text;
  }
}

TEST(Constraint, HoldsOnItsBoundaryButNotWithoutAValue) {
  const std::array point{0.1, 0.2};
  EXPECT_TRUE(Constraint("a + b_2 <= 0.3", constrained_inputs, {}).holds(point.data()));
  EXPECT_FALSE(Constraint("sqrt(a - b_2) <= 1", constrained_inputs, {}).holds(point.data()));
}

TEST(Constraint, NamesWhatIsWrongWithItsText) {
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{"a + b_2", "compares nothing"},
                                          {"a = 1", "character 3"},
                                          {"a < 1 && b_2", "compares nothing"},
                                          {"(a < 1", "')' should stand"},
                                          {"a < b2", "Did you mean 'b_2'?"},
                                          {"", "a number or a name"},
                                          {std::string(100'000, '('), "too long"}})
    EXPECT_THAT(error_of([&, text = text] {
                  Constraint(text, constrained_inputs, {"s.toml", 7});
                }),
                AllOf(HasSubstr("s.toml:7"), HasSubstr(message)));
}

}  // namespace
}  // namespace fieldcast
