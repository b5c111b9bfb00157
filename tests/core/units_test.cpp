#include "core/units.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/expression.hpp"
#include "core/study.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {
namespace {

using testing::HasSubstr;

/// The value of `text`, with the input `a` at 2 in its `unit`.
double value_in_units(const std::string& text, const Measure& measure, const std::string& unit = "",
                      const std::string& system = "SI", const Locals& locals = {}) {
  const Study study(Section::parse(
      fmt::format("units = '{}'\ninputs.a = {{ range = [1, 3], unit = '{}' }}\nvalue = '{}'",
                  system, unit, text),
      "study.toml"));
  return Expression(measured(study.root.at("value"), measure), study.inputs, "xyzt")(
      nominal_values(study.inputs), locals);
}

// The factors are those of NIST Special Publication 811, appendix B.
TEST(Units, AValueMayCarryItsUnitAsEngineersWriteIt) {
  const std::vector<std::tuple<std::string, Measure, double>> cases{
      {"210 GPa", measures::stress, 210e9},
      {"210GPa", measures::stress, 210e9},
      {"235 N/mm²", measures::stress, 235e6},
      {"-30 ksi", measures::stress, -30 * 6.894757e6},
      {"7.85 g/cm3", measures::density, 7850},
      {"7.85e-9 t/mm^3", measures::density, 7850},
      {"0.283 lb/in^3", measures::density, 0.283 * 2.767990e4},
      {"10 ft-lb", measures::moment, 13.55818},
      {"2 psf", measures::stress, 2 * 47.88026},
      {"2 t", measures::mass, 2000},
      {"3 kNm", measures::moment, 3000},
      {"1 N m/deg", measures::rotational_stiffness, 180 / std::numbers::pi},
      {"2 g", measures::acceleration, 2 * 9.80665},
      {"600 rpm", measures::frequency, 10},
      {"10 rad/s", measures::frequency, 5 / std::numbers::pi},
      {"1.5 kHz", measures::frequency, 1500},
      {"300 K", measures::temperature, 26.85},
      {"212 °F", measures::temperature, 100},
      {"-40 F", measures::temperature, -40},
      {"20 °C", measures::temperature, 20},
      {"90 degF", measures::temperature_difference, 50},
      {"50 C", measures::temperature_difference, 50},
      {"12e-6 /K", measures::expansion, 12e-6},
      {"6.5e-6 1/degF", measures::expansion, 11.7e-6},
      {"12 um/(m K)", measures::expansion, 12e-6},
      {"45 W/mK", measures::conductivity, 45},
      {"45 W/(m °C)", measures::conductivity, 45},
      {"1 Btu/(h ft F)", measures::conductivity, 1.730735},
      {"25 W/m2K", measures::film_coefficient, 25},
      {"25 W/m²·K", measures::film_coefficient, 25},
      {"0.47 kJ/kg K", measures::specific_heat, 470},
      {"10 min", measures::time, 600},
      {"2 %", measures::ratio, 0.02},
      {"1 rad", measures::angle, 180 / std::numbers::pi}};
  for (const auto& [text, measure, expected] : cases) {
    double value = NAN;
    EXPECT_NO_THROW(value = value_in_units(text, measure)) << text;
    EXPECT_NEAR(value, expected, 1e-6 * std::abs(expected)) << text;
  }
  EXPECT_EQ(value_in_units("8 mm", measures::length), 0.008);
  EXPECT_EQ(value_in_units("210 GPa", measures::stress, "", "mm-t-s"), 210000);
}

TEST(Units, EachSystemsSymbolsAreWhatItsFactorsSay) {
  for (const auto& measure : measures::all)
    for (const UnitSystem system : {UnitSystem(1), UnitSystem(2)}) {
      const auto conversion = conversion_to_si(system.symbol(measure), measure);
      ASSERT_TRUE(conversion) << system.symbol(measure);
      EXPECT_NEAR(conversion->factor * system.per_si(measure), 1, 1e-12) << system.symbol(measure);
    }
}

TEST(Units, AUnitOfAnotherMeasureIsRefused) {
  EXPECT_THAT(error_of([] { value_in_units("210 kg", measures::stress); }),
              HasSubstr("study.toml:3: value: is a stress, and 'kg' is not a unit of that"));
  EXPECT_THAT(error_of([] { value_in_units("2 s", measures::frequency); }),
              HasSubstr("'s' is not"));
  EXPECT_THAT(error_of([] { value_in_units("210 Gpaa", measures::stress); }), HasSubstr("'Gpaa'"));
  EXPECT_THAT(error_of([] { value_in_units("a", measures::force, "kg"); }),
              HasSubstr("the unit of the input a"));
  EXPECT_THAT(error_of([] { value_in_units("t < 1 ? 300 K : 20", measures::temperature); }),
              HasSubstr("degrees Celsius"));
}

TEST(Units, AnInputThatStandsAloneIsConvertedAndOneConvertedByHandIsNot) {
  EXPECT_EQ(value_in_units("a", measures::stress, "GPa"), 2e9);
  EXPECT_EQ(value_in_units(" -a", measures::force, "kN"), -2000);
  EXPECT_EQ(value_in_units("a", measures::stress, "Pa", "mm-t-s"), 2e-6);
  EXPECT_NEAR(value_in_units("a", measures::temperature, "K"), -271.15, 1e-12);
  EXPECT_EQ(value_in_units("a", measures::ratio, "-"), 2);
  EXPECT_EQ(value_in_units("a * 1e9", measures::stress, "GPa"), 2e9);
  EXPECT_EQ(value_in_units("a / 1000", measures::length, "mm"), 0.002);
  EXPECT_EQ(value_in_units("a * 10^3", measures::force, "kN"), 2000);
  EXPECT_EQ(value_in_units("a > 1 ? 5 : 7", measures::force, "kN"), 5);
  EXPECT_EQ(value_in_units("(t < 5 ? a : 0) * 1500", measures::force, "kN"), 3000);
  EXPECT_EQ(value_in_units("z * 1000 < a", measures::length, "mm"), 1);
  EXPECT_EQ(value_in_units("a * (1000 / 4) * t", measures::force, "kN", "mm-t-s", {.t = 1}), 500);
  EXPECT_NEAR(value_in_units("cos(a * pi / 180)", measures::force, "deg"), 0.99939, 1e-5);
  EXPECT_NEAR(value_in_units("(a - 32) * 5 / 9", measures::temperature, "F"), -16.667, 1e-3);
  EXPECT_EQ(value_in_units("9.81 * a", measures::force, "t"), 19.62);
}

TEST(Units, AFormulaThatForgetsToConvertAnInputIsRefused) {
  EXPECT_THAT(error_of([] { value_in_units("a / 2", measures::force, "kN"); }),
              HasSubstr("Write (a * 1000) for a"));
  EXPECT_THAT(error_of([] { value_in_units("z < a + 1e-6", measures::length, "mm"); }),
              HasSubstr("Write (a * 0.001) for a"));
  EXPECT_THAT(error_of([] { value_in_units("t < a ? 500 : 0", measures::power, "min"); }),
              HasSubstr("Write (a * 60) for a"));
  const std::vector<std::tuple<std::string, Measure, std::string, std::string>> slips{
      {"a * (1 + z / 10)", measures::stress, "bar", "mm-t-s"},
      {"a / 100", measures::stress, "kN", "mm-t-s"},
      {"a * 1000 + a", measures::force, "kN", "SI"},
      {"a * cos(30 * pi / 180)", measures::force, "lbf", "SI"},
      {"1000 * cos(a)", measures::force, "deg", "SI"},
      {"sin(2 * pi * a * t)", measures::force, "rpm", "SI"},
      {"a - 70", measures::temperature_difference, "F", "SI"},
      {"z < 3 mm && a > 5 mm", measures::length, "mm", "SI"}};
  for (const auto& slip : slips)
    EXPECT_THAT(
        error_of([&] { std::apply([](const auto&... parts) { value_in_units(parts...); }, slip); }),
        HasSubstr("only an input that stands alone"))
        << std::get<0>(slip);
  EXPECT_THAT(error_of([] { value_in_units("x <= 3/4 in", measures::length); }),
              HasSubstr("could belong to 4 alone"));
}

TEST(Units, NumbersWithinAFormulaMayCarryUnits) {
  const std::string text = "t < 5 min && x > 3 mm ? 2 kW/m^2 * a : 0";
  EXPECT_EQ(value_in_units(text, measures::heat_flux, "", "SI", {.x = 0.004, .t = 299}), 4000);
  EXPECT_EQ(value_in_units(text, measures::heat_flux, "", "SI", {.x = 0.004, .t = 301}), 0);
  EXPECT_EQ(value_in_units(text, measures::heat_flux, "", "mm-t-s", {.x = 4, .t = 299}), 4);
  EXPECT_EQ(value_in_units("6 / a", measures::frequency), 3);
  EXPECT_EQ(value_in_units("6 kN / a", measures::force), 3000);
}

TEST(BaseUnits, AreGivenOnlyForAUnitThatCanMeanOneThing) {
  using Powers = std::map<std::string, int>;
  for (const auto& [unit, powers, factor] :
       {std::tuple{"kWh", Powers{{"kg", 1}, {"m", 2}, {"s", -2}}, 3.6e6},
        {"kWh/t", Powers{{"m", 2}, {"s", -2}}, 3.6e3},
        {"mph", Powers{{"m", 1}, {"s", -1}}, 0.44704},
        {"kNm", Powers{{"kg", 1}, {"m", 2}, {"s", -2}}, 1e3},
        {"W/mK", Powers{{"kg", 1}, {"m", 1}, {"s", -3}, {"K", -1}}, 1},
        {"m/s^2", Powers{{"m", 1}, {"s", -2}}, 1},
        {"ms", Powers{{"s", 1}}, 1e-3},
        {"µm", Powers{{"m", 1}}, 1e-6},
        {"°C/min", Powers{{"K", 1}, {"s", -1}}, 1 / 60.0}}) {
    const auto base = base_units_of(unit);
    ASSERT_TRUE(base) << unit;
    EXPECT_EQ(base->powers, powers) << unit;
    EXPECT_NEAR(base->conversion.factor / factor, 1, 1e-12) << unit;
    EXPECT_EQ(base->conversion.offset, 0) << unit;
  }
  for (const auto* unit :
       {"g", "mg", "g^2/Hz", "lb", "gal/min", "mm/a", "F/m", "pH", "PS", "oz", "ms^-2", "kg/m s"})
    EXPECT_FALSE(base_units_of(unit)) << unit;
}

}  // namespace
}  // namespace fieldcast::test
