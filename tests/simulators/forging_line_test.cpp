#include <cmath>

#include "runtime/artifact.hpp"
#include "runtime/store.hpp"
#include "tests/simulators/models.hpp"

namespace fieldcast::test {
namespace {

/// The example's line, over a stand-in for the oven: a heat balance with the same inputs.
class ForgingLine : public testing::Test {
 protected:
  ForgingLine() {
    const std::vector<Input> inputs{
        {"diameter", 0.095, 0.11}, {"entry_temperature", 0, 150}, {"speed", 0.036, 0.046}};
    save_surrogate(scratch.path() / "oven.fcast", inputs, "exit_core", 40,
                   [](auto x) { return x[1] + 0.478 / (x[0] * x[0] * x[2]); });
    model = Json::parse(read_file(source_path("examples/forging-line.json")));
    model["horizon"] = 30'000;
    auto& call = model["objects"]["Oven"]["artifact"];
    for (int zone = 1; zone <= 5; ++zone) call["inputs"].erase(fmt::format("power{}", zone));
    Store(scratch.path()).publish("oven", "key", load_artifact(scratch.path() / "oven.fcast"));
  }

  [[nodiscard]] twin::Plant line() const {
    return twin::Plant(std::make_shared<twin::Sources>(
        model.dump(), source_path("examples/forging-line.json"), scratch.path()));
  }

  Scratch scratch;
  Json model;
};

TEST_F(ForgingLine, AsksTheOvenAboutEveryBarAndRespectsItsRefusal) {
  const auto rate = [&](const Values& inputs, const char* output) -> double {
    return ensemble(line(), "{}", inputs)["outputs"][output]["mean"];
  };
  EXPECT_EQ(rate({}, "refused"), 0);
  // A third of the bars are cranks, which at this speed are all too cold, or at the next unknown.
  EXPECT_NEAR(rate({{"speed3", 0.045}, {"cools_in", 1e9}}, "cold"), 1200 * 0.0415, 5);
  EXPECT_NEAR(rate({{"speed3", 0.047}}, "refused"), 1200 * 0.042, 5);

  model["objects"]["Oven"]["artifact"].erase("on_refusal");
  model["objects"]["Oven"]["route"] = 1;
  const auto stopped = ensemble(line(), "{}", {{"speed3", 0.047}});
  EXPECT_EQ(stopped["status"], "refused");
  EXPECT_THAT(stopped["reason"].get<std::string>(),
              AllOf(HasSubstr("part 121 at 'Oven'"), HasSubstr("speed")));
}

TEST_F(ForgingLine, HasABetterScheduleThanItsFirst) {
  const auto forge = line();
  const auto profit = [&](const Values& schedule) -> double {
    return ensemble(forge, R"({"replications": 2})", schedule)["outputs"]["profit"]["mean"];
  };
  Values best;
  const std::vector speeds{0.036, 0.038, 0.04, 0.042, 0.044, 0.046};
  for (const auto& [name, choices] :
       std::map<std::string, std::vector<double>>{{"batch", {20, 60, 120, 240}},
                                                  {"speed1", speeds},
                                                  {"speed2", speeds},
                                                  {"speed3", speeds}})
    best[name] = *std::ranges::max_element(choices, {}, [&, key = name](double choice) {
      auto trial = best;
      trial[key] = choice;
      return profit(trial);
    });
  // Judged on other random numbers than those it was chosen on.
  std::vector scenarios{scenario_with({}), scenario_with(best)};
  scenarios[0].seed = scenarios[1].seed = 2;
  const auto gain =
      twin::run_ensemble(forge, scenarios, Json::object())["scenarios"][0]["differences"]["profit"];
  EXPECT_GT(gain["mean"], gain["half_width"]);
}

}  // namespace
}  // namespace fieldcast::test
