#include <cmath>
#include <numbers>

#include "core/condition.hpp"
#include "core/formula_program.hpp"
#include "core/formula_switches.hpp"
#include "core/random.hpp"
#include "core/section.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

const std::vector<Input> two_inputs{{"a", 0, 1, 0.3}, {"b", 0, 1, 0.7}};

Expression study_value(const std::string& text) {
  return {Section::parse("c = '" + text + "'", "s.toml").at("c"), two_inputs, "xtT"};
}

double formula_value(const std::string& text, double rounding = 0) {
  return FormulaProgram(FormulaTree(text, {}), two_inputs, {})(nominal_values(two_inputs).data(),
                                                               nullptr, rounding);
}

TEST(Formula, HasTheOperatorsAndFunctionsOfTheManual) {
  using namespace std;
  constexpr double a = 0.3, b = 0.7;
  for (const auto& [text, value] : vector<pair<string, double>>{
           {"-a^2 + 2^-a * b - 2^a^b / 3 / b", -a * a + pow(2, -a) * b - pow(2, pow(a, b)) / 3 / b},
           {"a - -b * +2 - (1 - a)^3 + b^4", a + 2 * b - pow(1 - a, 3) + pow(b, 4)},
           {"a > b ? 1 : b > a ? a < 1 ? 2 : 3 : 4", 2},
           {"(a < b) * 3 + (a >= 0.3 && b != 1 || a == 2) + (1 || 0 && 0)", 5},
           {"min(b, a, 0.4) + max(a) + mod(-7 * a, 2)", 2.5},
           {"sum(a, b, 1) * avg(a, b, 5) + sum(a) - avg(b)", 3.6},
           {"sign(a - b) + rint(9 * a) * ceil(4 * b) + floor(-a) + abs(-b)", 7.7},
           {"asin(a) * acos(b) + atan(a) - atan2(a, -b)",
            asin(a) * acos(b) + atan(a) - atan2(a, -b)},
           {"sin(a) + cos(b) * tan(a) + sqrt(b) * exp(a)",
            sin(a) + cos(b) * tan(a) + sqrt(b) * exp(a)},
           {"sinh(a) + cosh(b) * tanh(a)", sinh(a) + cosh(b) * tanh(a)},
           {"asinh(a) + acosh(1 + b) * atanh(a)", asinh(a) + acosh(1 + b) * atanh(a)},
           {"log(a) + ln(b) * log2(b) + log10(a) * pi",
            log(a) + log(b) * log2(b) + log10(a) * numbers::pi},
           {"(a + b) * interp(a + 0.2, 0, -1, a, 2 * b, b, a * b)", (2 * b + a * b) / 2},
           {" 1.e-1 *\t.5 ", 0.05}})
    EXPECT_NEAR(formula_value(text), value, 1e-14) << text;
  EXPECT_TRUE(isnan(formula_value("interp(a, b, 1, a, 2)")));
}

TEST(Formula, GivesTheValueOfAnyRandomTree) {
  RandomStream random(1, "trees");
  using Grown = std::pair<std::string, double>;
  const std::function<Grown(int)> grow = [&](int depth) -> Grown {
    const std::array<Grown, 4> leaves{{{"a", 0.3}, {"b", 0.7}, {"2.5", 2.5}, {"0", 0}}};
    if (depth == 0 || random.uniform() < 0.25) return leaves[random.below(leaves.size())];
    const auto [p, x] = grow(depth - 1);
    const auto [q, y] = grow(depth - 1);
    const auto [r, z] = grow(depth - 1);
    const std::array<Grown, 9> forms{
        {{"({}+{}-{})", x + y - z},
         {"({}-{}*{})", x - y * z},
         {"({}/(9+{}^2)+-{})", x / (9 + y * y) - z},
         {"({}?{}:{})", x != 0 ? y : z},
         {"max({},{},{})", std::max({x, y, z})},
         {"avg({},{},{})", (x + y + z) / 3},
         {"({}-0.01<={}<{}+0.01)", x - 0.01 <= y && y < z + 0.01},
         {"atan2({}+9,{}+{})", std::atan2(x + 9, y + z)},
         {"interp({},0,{},1,{})", std::lerp(y, z, std::clamp(x, 0.0, 1.0))}}};
    const auto& [form, value] = forms[random.below(forms.size())];
    return {fmt::format(fmt::runtime(form), p, q, r), value};
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const auto [text, value] = grow(3);
    ASSERT_NEAR(formula_value(text), value, 1e-12 * (1 + std::abs(value))) << text;
  }
}

TEST(Formula, ChainsComparisonsAsMathematicsDoes) {
  for (const auto* text : {"0 < a < b <= 0.7", "1 > b >= a > 0", "a == 0.3 == a", "(b < a) < 1"})
    EXPECT_EQ(formula_value(text), 1) << text;
  for (const auto* text : {"0.5 < a < 2", "0 < b < 0.5", "0 < a < b < a", "1 && b < a < 1"})
    EXPECT_EQ(formula_value(text), 0) << text;
  for (const auto* text : {"a < b == 1", "a != b != 1", "a == b < 1"})
    EXPECT_THAT(error_of([&] { formula_value(text); }), HasSubstr("Join the comparisons")) << text;
}

TEST(Formula, NamesWhatIsWrongAndWhere) {
  std::string doubling = "a";
  for (int i = 0; i < 40; ++i) doubling = fmt::format("0 < ({}) < 1", doubling);
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a b", "character 3"},
           {"a +", "a number or a name"},
           {"(a ? 1) + 2", "':' should stand at character 7"},
           {"a : 1", "an operator"},
           {"a)", "character 2"},
           {"sinn(a)", "Did you mean 'sin'?"},
           {"sin(0,5)", "has 2 values in brackets. Give it 1"},
           {"interp(a, 1, 2, 3)", "two for each point"},
           {doubling, "nested too deeply"}})
    EXPECT_THAT(error_of([text = text] { formula_value(text); }), HasSubstr(message)) << text;
}

TEST(Formula, ListsItsNames) {
  EXPECT_THAT(FormulaTree("E * sin(pi * x) / E + 2e3 * w", {}).names(), ElementsAre("E", "x", "w"));
}

TEST(Formula, MayAllowForRounding) {
  for (const auto* text : {"0.1 + 0.2 <= a", "floor(a / 0.1) == 3", "mod(a, 0.1) == 0",
                           "mod(37000 * 0.1 + 1.2, 3.7) == 1.2", "1e15 + 1 > 1e15"})
    EXPECT_EQ(formula_value(text, 1e-14), 1) << text;
  EXPECT_EQ(formula_value("0.1 + 0.2 <= a"), 0);
}

TEST(Condition, GivesTheGapOfEachComparisonAndTakesOthers) {
  const Condition band(Section::parse("c = 'a <= x < b || y > 2'", "s.toml").at("c"), two_inputs);
  const auto inputs = nominal_values(two_inputs);
  std::vector<double> gaps(band.comparisons());
  band.gaps(inputs, {.x = 0.1 + 0.2}, gaps);
  EXPECT_THAT(gaps, ElementsAre(0, DoubleNear(-0.4, 1e-15), -2));
  EXPECT_TRUE(band(inputs, {}, gaps));
  EXPECT_FALSE(band(inputs, {}, std::array{0.0, 0.0, 0.0}));
  EXPECT_FALSE(band(inputs, {.x = 0.8}));
}

std::vector<double> switch_times(const std::string& text, double duration,
                                 FormulaSwitch::Kind kind = FormulaSwitch::Kind::corner) {
  std::vector<double> times;
  for (const auto& found :
       study_value(text).switches_in_time(nominal_values(two_inputs), {.x = 2}, duration))
    // Rounding errors make a shallow crossing flicker.
    if (found.kind == kind && found.at > 1e-11 + (times.empty() ? 0 : times.back()))
      times.push_back(found.at);
  return times;
}

TEST(FormulaSwitches, AreFoundWhereNoNumberIsWritten) {
  const double rise = std::asin(0.999999), pi = std::numbers::pi;
  for (const auto& [text, times] : std::vector<std::pair<std::string, std::vector<double>>>{
           {"mod(t + 1, 4) < 1e-7", {3, 3 + 1e-7, 7, 7 + 1e-7}},
           {"sin(t) > 0.999999", {rise, pi - rise, 2 * pi + rise, 3 * pi - rise}},
           {"abs(x - a * t) < 1e-3 ? T : 0", {1.999 / 0.3, 2 / 0.3, 2.001 / 0.3}},
           {"t - t * t / 10 > 2.5 - 1e-7", {5 - 1e-3, 5 + 1e-3}},
           {"T > 80 ? interp(2 * t, 1, 0, b + 1, 5) : ceil(t / 4)", {0.5, 0.85, 4, 8}},
           {"t < 1e-3 ? floor(2500 * t) : 0", {4e-4, 8e-4, 1e-3}},
           {"max(t, min(t, 5)) > T", {5}}})
    EXPECT_THAT(switch_times(text, 9), Pointwise(DoubleNear(1e-10), times)) << text;
  EXPECT_THAT(switch_times("exp(-((mod(t, 5) - 3) / 1e-6)^2)", 9, FormulaSwitch::Kind::turn),
              testing::IsSupersetOf({DoubleNear(3, 1e-14), DoubleNear(8, 1e-14)}));
}

TEST(FormulaSwitches, HoldEveryChangeThatAFineScanSees) {
  RandomStream random(2, "switches");
  for (int trial = 0; trial < 100; ++trial) {
    const auto wave = [&] {
      const std::array forms{"sin({} * t)",     "mod(t, {}) / 2", "cos(t * t / {})",
                             "abs(t - {}) / 4", "exp(-t / {})",   "(t / 3 - floor(t / 3)) * {}"};
      const auto* form = forms[random.below(forms.size())];
      return fmt::format(fmt::runtime(form), 0.5 + 3 * random.uniform());
    };
    const std::array waves{wave(), wave(), wave()};
    const auto text = fmt::format("0.3 < {} * {} - {} < 0.4", waves[0], waves[1], waves[2]);
    const auto formula = study_value(text);
    const auto corners = switch_times(text, 10);
    const auto at = [&](double t) { return formula(nominal_values(two_inputs), {.t = t}); };
    for (int i = 1; i < 2000; ++i) {
      const double from = i / 200.0, to = (i + 1) / 200.0;
      if (at(from) == at(to)) continue;
      ASSERT_NE(std::ranges::upper_bound(corners, from), std::ranges::upper_bound(corners, to))
          << text << " at " << from;
    }
  }
}

}  // namespace
}  // namespace fieldcast::test
