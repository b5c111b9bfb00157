#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

/// A spring's period, with inputs of wildly different size.
std::string period_table() {
  RandomStream random(1, "springs");
  std::string text = "mass,stiffness,rig,period\n";
  for (int row = 0; row < 40; ++row) {
    const double mass = 1e-6 * (1 + random.uniform());
    const double stiffness = std::pow(10, 8 + 3 * random.uniform());
    text += fmt::format("{},{},4,{}\n", mass, stiffness, std::sqrt(mass / stiffness));
  }
  return text;
}

class SurrogateCommands : public ProgramTest {
 protected:
  Outcome fit(const std::string& table, const std::string& options = "") {
    scratch.write("t.csv", table);
    return fieldcast("fit t.csv --output period --to m.fcast --json " + options);
  }
  Json prediction() {
    return json_of("predict m.fcast --set mass=1.6e-6 --set stiffness=4e9 --gradient");
  }
};

TEST_F(SurrogateCommands, FitPredictAndInspectATable) {
  const auto fitted = fit(period_table());
  EXPECT_TRUE(std::filesystem::exists(fitted.json()["artifact"].get<std::string>()));
  EXPECT_THAT(fitted.errors, AllOf(HasSubstr("rig: is constant"), HasSubstr("log scale")));

  const auto answer = prediction();
  EXPECT_EQ(answer["status"], "ok");
  const auto& period = answer["outputs"]["period"];
  EXPECT_NEAR(period["mean"], 2e-8, 2e-12);
  EXPECT_NEAR(period["gradient"]["stiffness"], -2e-8 / 8e9, 1e-20);
  EXPECT_LT(period["low"], period["high"]);

  const auto manifest = json_of("inspect m.fcast");
  EXPECT_EQ(manifest["inputs"][1]["scale"], "log");
  EXPECT_EQ(manifest["provenance"]["table"]["file"], "t.csv");
  EXPECT_THAT(fieldcast("inspect m.fcast").output, HasSubstr("relative_rmse"));
}

TEST_F(SurrogateCommands, ATableFromASpreadsheetGivesTheSameModel) {
  fit(period_table());
  const auto clean = prediction()["outputs"]["period"]["mean"];
  auto text =
      replaced(period_table(), "mass,stiffness,rig,period\n", "Mass,Stiffness,Rig,PERIOD\r\n\r\n");
  std::replace(text.begin(), text.end(), ',', ';');
  std::replace(text.begin(), text.end(), '.', ',');
  ASSERT_EQ(fit("\xEF\xBB\xBFSpring tests;;;\r\n" + text + ";;;\r\n").status, 0);
  EXPECT_EQ(prediction()["outputs"]["period"]["mean"], clean);
}

TEST_F(SurrogateCommands, FitLeavesOutLabelsAndGapsWithAWord) {
  const auto fitted = fit("who,mass,period\nann,1,1\nbo,,9\ncy,2,1.4\n,3,\ndi,4,2\ned,4,2\n");
  EXPECT_EQ(fitted.status, 0);
  EXPECT_THAT(fitted.errors, AllOf(HasSubstr("who: holds no numbers"), HasSubstr("1 rows lack"),
                                   HasSubstr("no result"), HasSubstr("duplicate")));
}

TEST_F(SurrogateCommands, PredictRefusesByStatusAndAnswersEveryRow) {
  fit(period_table());
  const auto refused = fieldcast("predict m.fcast --set mass=1 --set stiffness=4e9 --json");
  EXPECT_EQ(refused.status, 3);
  EXPECT_EQ(refused.json()["status"], "refused");
  EXPECT_TRUE(refused.json()["outputs"].empty());
  EXPECT_EQ(fieldcast("predict m.fcast --set mass=1.5e-6").status, 2);

  scratch.write("q.csv",
                "who,Stiffness,rig,mass\nann,4e9,4,1.6e-6\nbo,4e9,5,1.6e-6\n,,,\ncy,?,4,1.6e-6\n");
  const auto rows = fieldcast("predict m.fcast --table q.csv");
  EXPECT_EQ(rows.status, 0);
  EXPECT_THAT(rows.errors, HasSubstr("q.csv:5: Stiffness: '?' is not a number"));
  EXPECT_THAT(rows.output,
              testing::MatchesRegex(
                  "mass,stiffness,rig,period,period_sd,period_low,period_high,status,reason\n"
                  "1.6e-06,4e.09,4,[^\n]*,ok,\n"
                  "1.6e-06,4e.09,5,,,,,refused,[^\n]*rig[^\n]*\n"
                  ",,,,,,,refused,input mass is not a number\n"
                  "1.6e-06,,4,,,,,refused,input stiffness is not a number\n"));
}

TEST_F(SurrogateCommands, FitSaysWhatIsWrongWithItsInput) {
  const auto expect_error = [](const Outcome& outcome, const char* words) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(words));
  };
  expect_error(fit("mass,period\nheavy,2\n1,3\n"), "t.csv:2: mass: 'heavy'");
  expect_error(fit("size,mass,period\n12 mm,1,2\n"), "--ignore");
  expect_error(fit("mass,period\n"), "no complete rows");
  expect_error(fit("mass,period\n1,\n2,\n3,NaN\n"), "results at 0 distinct points");
  expect_error(fit("mass,period\n1,2\n1,3\n1,4\n"), "an input that varies");
  expect_error(fit(period_table(), "--kernel matern"), "matern52");
  expect_error(fit(period_table(), "--range mass=2"), "NAME=LOW:HIGH");
  expect_error(fieldcast("fit t.csv --output period --to t.csv"), "would overwrite t.csv");
  expect_error(fieldcast("predict t.csv --set mass=1"), "not a fieldcast artifact");
}

}  // namespace
}  // namespace fieldcast::test
