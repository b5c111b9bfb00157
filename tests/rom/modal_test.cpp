#include "core/expression.hpp"
#include "core/random.hpp"
#include "tests/rom/modal_studies.hpp"
#include "tests/rom/scores.hpp"

namespace fieldcast::test {
namespace {

const std::string tower_outputs = R"(
  [outputs]
  top = { quantity = "displacement_x", at = [1.93, 0, 87.6] }
  base = { quantity = "stress_zz", at = [2.92, 0, 6] }
  mises = { quantity = "von_mises", at = [0, 2.92, 6] }
)";

/// Every output at each whole second, from 1 to 12, under those histories of the two loads.
std::vector<std::vector<Estimate>> stepped(ModalStepper model, const std::string& x,
                                           const std::string& y) {
  const std::vector<Input> time{{.name = "t"}};
  const Expression thrust(x, time, {}), side(y, time, {});
  const auto loads = [&](double t) { return std::array{thrust({&t, 1}), side({&t, 1})}; };
  std::vector state(model.initial_state().begin(), model.initial_state().end());
  std::vector<std::vector<Estimate>> history;
  for (int step = 1; step <= 600; ++step) {
    EXPECT_EQ(model.step(state, loads((step - 0.5) / 50), 0.02).status, Status::ok);
    if (step % 50 == 0)
      model.read(state, loads(step / 50.0), history.emplace_back(model.outputs().size()));
  }
  return history;
}

/// The same from the full model.
std::vector<double> transient(const std::string& x, const std::string& y) {
  std::string outputs = "[outputs]\n";
  for (int t = 1; t <= 12; ++t)
    outputs += fmt::format(R"(
      top{0} = {{ quantity = "displacement_x", at = [1.93, 0, 87.6], time = {0} }}
      base{0} = {{ quantity = "stress_zz", at = [2.92, 0, 6], time = {0} }}
      mises{0} = {{ quantity = "von_mises", at = [0, 2.92, 6], time = {0} }})",
                           t);
  return solve_text(fem::make_dynamic_model, pushed_tower(x, y, outputs), coarse_tower_geo).outputs;
}

struct Misfit {
  double peak = 0;
  double worst = 0;
  double rms = 0;
  double claimed = 0;  ///< The rms of the stated sd.
};

Misfit misfit(const std::vector<std::vector<Estimate>>& reduced, const std::vector<double>& full,
              std::size_t output) {
  Misfit found;
  for (std::size_t t = 0; t < reduced.size(); ++t) {
    const double truth = full[3 * t + output], error = reduced[t][output].mean - truth;
    found = {std::max(found.peak, std::abs(truth)), std::max(found.worst, std::abs(error)),
             std::hypot(found.rms, error), std::hypot(found.claimed, reduced[t][output].sd)};
  }
  return found;
}

const Artifact& three_mode_tower() {
  static const auto artifact =
      modal_artifact(modal_tower(tower_outputs, "modes = 3"), coarse_tower_geo);
  return artifact;
}

TEST(ModalReduction, ThreeModesFollowTheTowersFullTransient) {
  const auto reduced = stepped(ModalStepper(three_mode_tower()), thrust_history, side_history);
  const auto full = transient(thrust_history, side_history);
  for (std::size_t output = 0; output < 3; ++output) {
    const auto found = misfit(reduced, full, output);
    EXPECT_LT(found.worst, (output == 0 ? 0.01 : 0.02) * found.peak) << output;
  }
}

TEST(ModalReduction, AboveItsBandItSaysHowWrongItIs) {
  const std::string shaking = "(1 - exp(-t^2)) * 1e6 * sin(11.3 * t)",
                    swaying = "(1 - exp(-t^2)) * 3e5 * sin(9.1 * t)";
  ModalStepper model(three_mode_tower());
  const auto reduced = stepped(model, shaking, swaying);
  const auto full = transient(shaking, swaying);
  for (std::size_t output = 0; output < 3; ++output) {
    const auto found = misfit(reduced, full, output);
    EXPECT_THAT(found.claimed / found.rms, AllOf(testing::Gt(0.3), testing::Lt(3))) << output;
  }
  std::vector state(model.initial_state().begin(), model.initial_state().end());
  std::array<Estimate, 3> estimates;
  const auto verdict = model.read(state, std::array{1e6, 0.0}, estimates);
  EXPECT_EQ(verdict.status, Status::uncertain);
  EXPECT_THAT(model.reason(verdict), HasSubstr("band"));
}

TEST(ModalReduction, ALoadOutsideItsRangeIsRefusedAndLeavesTheState) {
  ModalStepper model(three_mode_tower());
  std::vector state(model.initial_state().size(), 1.0);
  const auto verdict = model.step(state, std::array{0.0, 4e5}, 1);
  EXPECT_THAT(model.reason(verdict), HasSubstr("side is 400000, outside its range"));
  EXPECT_THAT(state, testing::Each(1.0));
  EXPECT_THROW(model.step(state, std::array{0.0, 0.0}, -1), std::invalid_argument);
}

/// A steel bar of 1 m, pulled at x = 1, in which waves run at 5,000 m/s.
std::string pulled_bar(const std::string& keys, const std::string& reduced, int cells = 24) {
  return "inputs.pull.range = [0, 2e6]\n" + part(fmt::format(R"(
    type = "dynamic"
    duration = 1
    parameters = {{ b = 0.05, c = 0.05, cells = 1, nx = {}, ny = 1, nz = 1 }}
    loads = [{{ on = "x1", pressure = "-pull" }}]
    {}
    [outputs]
    tip = {{ quantity = "displacement_x", at = [1, 0, 0] }}
    middle = {{ quantity = "stress_xx", at = [0.5, 0, 0] }}
    [reduced]
    {})",
                                                             cells, keys, reduced),
                                                 200e9, 0);
}
const std::string guided =
    "supports = [{ on = ['y0', 'y1'], fix = 'y' }, { on = ['z0', 'z1'], fix = 'z' }";
const std::string guided_and_held = guided + ", { on = 'x0', fix = 'x' }]\n";

TEST(ModalReduction, ABandChoosesTheModesAndTheErrorIsAsEstimated) {
  const auto artifact = modal_artifact(
      pulled_bar(guided_and_held, "band = 2000\naccelerations = ['tip']\ntolerance = 0.1"));
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true);
  const auto system = read_modal_system(artifact);
  EXPECT_EQ(system.band, 2000);
  for (const double hertz : {300.0, 1100.0, 1900.0}) {
    const double number = 2 * pi * hertz / 5000, tip = std::tan(number) / number / 200e9;
    const std::array exact{tip, std::cos(number / 2) / std::cos(number),
                           -std::pow(2 * pi * hertz, 2) * tip};
    const std::array at_rest{1 / 200e9, 1.0, std::pow(2 * pi * hertz, 2) / 200e9};
    for (std::size_t output = 0; output < 3; ++output) {
      const auto [value, error] = system.response(output, 0, hertz);
      // The tolerance is of the static response where that is the greater, since no band could
      // hold it of a response that passes through zero.
      EXPECT_LT(std::abs(value - exact[output]),
                0.1 * std::max(std::abs(exact[output]), at_rest[output]));
      // The mesh itself is right to about 1e-3.
      EXPECT_NEAR(std::abs(value - exact[output]), error,
                  0.2 * error + 1e-3 * std::abs(exact[output]));
    }
  }
}

TEST(ModalReduction, OneModeIsExactAtRest) {
  ModalStepper model(modal_artifact(pulled_bar(
      guided_and_held + "initial_state = 'equilibrium'\ngravity = [1e2, 0, 0]\ndamping.mass = 100",
      "modes = 1")));
  std::vector state(model.initial_state().begin(), model.initial_state().end());
  std::array<Estimate, 2> estimates;
  for (const double pull : {1e6, 2e6}) {
    EXPECT_EQ(model.read(state, {&pull, 1}, estimates).status, Status::ok);
    EXPECT_NEAR(estimates[0].mean, (pull + 4e5) / 200e9, 1e-11);
    EXPECT_NEAR(estimates[1].mean, pull + 4e5, 1);
    model.step(state, std::array{2e6}, 1e3);
  }
}

TEST(ModalReduction, ALoadThatIsNotLinearIsEvaluatedAsWritten) {
  auto study =
      "inputs.gain.range = [0, 2]\n" +
      pulled_bar(guided_and_held + "gravity = ['gain > 1.9 ? 1e2 : 0', 0, 0]\ndamping.mass = 100",
                 "modes = 1");
  study.replace(study.find("-pull"), 5,
                "abs(pull - 7e5) < 10 ? 0 : -x * gain * min(pull, 1.5e6) - 1e3");
  ModalStepper model(modal_artifact(study));
  std::array<Estimate, 2> estimates;
  for (const auto [gain, pull, stress] : {std::array{1.0, 7e5, 0.0},
                                          {1.0, 7.001e5, 7.011e5},
                                          {0.5, 2e6, 7.51e5},
                                          {2.0, 1e5, 2.01e5 + 4e5}}) {
    std::vector state(model.initial_state().begin(), model.initial_state().end());
    model.step(state, std::array{gain, pull}, 1e3);
    EXPECT_EQ(model.read(state, std::array{gain, pull}, estimates).status, Status::ok);
    EXPECT_NEAR(estimates[1].mean, stress, 1) << pull;
  }
}

/// With every mode of its mesh, a modal model is the exact solution.
TEST(ModalReduction, ItsSpreadHoldsAtAnyTimeAfterAStep) {
  for (const auto* damping :
       {"{ ratio = 0.02, frequencies = [30, 200] }", "{ mass = 20, stiffness = 1e-7 }"}) {
    const auto beam = [&](const std::string& size) {
      return ModalStepper(
          modal_artifact("inputs = { up.range = [-1e3, 1e3], along.range = [0, 1e4] }\n" +
                         part(clamped + fmt::format(R"(
        type = "dynamic"
        duration = 1
        damping = {}
        parameters = {{ b = 0.06, c = 0.04, cells = 1, nx = 5, ny = 1, nz = 1 }}
        loads = [{{ on = "x1", force = ["along", 0, 0] }}, {{ where = "z > 0.039 && x > 0.39 && x < 0.61", force = [0, 0, "up"] }}]
        [outputs]
        tip = {{ quantity = "displacement_z", at = [1, 0, 0] }}
        near = {{ quantity = "stress_xx", at = [0.27, 0.03, 0.04] }}
        far = {{ quantity = "von_mises", at = [0.83, 0.03, 0] }}
        [reduced]
        accelerations = ["tip"]
        fields = false
        {})",
                                                    damping, size))));
    };
    std::array models{beam("modes = 2\ntolerance = 0.2"), beam("modes = 5000")};
    RandomStream random(2, "steps");
    std::array<Scores, 4> scores;
    for (int trial = 0; trial < 400; ++trial) {
      const std::array loads{1e3 * (2 * random.uniform() - 1), trial % 2 * 1e4 * random.uniform()};
      const double seconds = 1e-4 * std::pow(3e4, random.uniform());
      std::array<std::array<Estimate, 4>, 2> answers;
      for (std::size_t m = 0; m < 2; ++m) {
        std::vector state(models[m].initial_state().begin(), models[m].initial_state().end());
        models[m].step(state, loads, seconds);
        models[m].read(state, loads, answers[m]);
      }
      for (std::size_t i = 0; i < 4; ++i) scores[i].add(answers[0][i], answers[1][i].mean);
    }
    for (const auto& own : scores) own.expect_honest();
  }
}

TEST(ModalReduction, AFreeBodyAcceleratesAsAWhole) {
  ModalStepper model(modal_artifact(
      pulled_bar(guided + "]\ndamping.stiffness = 1e-5", "modes = 1\nvelocities = ['tip']")));
  std::vector state(model.initial_state().begin(), model.initial_state().end());
  std::array<Estimate, 3> estimates;
  const std::array pull{8e5};
  model.step(state, pull, 2);
  model.read(state, pull, estimates);
  EXPECT_THAT((std::vector{estimates[0].mean, estimates[1].mean, estimates[2].mean}),
              each_within(1e-3, {200, 4e5, 200}));
}

TEST(ModalReduction, MoreModesThanTheMeshHoldsGivesThoseThereAre) {
  const auto artifact = modal_artifact(pulled_bar(guided_and_held, "modes = 5000", 1));
  const auto manifest = artifact.manifest.json();
  EXPECT_EQ(manifest["frequencies"].size(), manifest["provenance"]["unknowns"]);
  EXPECT_THAT(manifest["notes"].dump(),
              HasSubstr("5000 modes were asked for, but the mesh has only 36"));
  EXPECT_NEAR(read_modal_system(artifact).response(0, 0, 0).value.real() * 200e9, 1, 1e-9);
}

TEST(ModalReduction, AnEqualPairIsKeptWhole) {
  const auto manifest = modal_artifact(pulled_bar(clamped, "modes = 1", 6)).manifest.json();
  EXPECT_EQ(manifest["frequencies"].size(), 2U);
  EXPECT_THAT(manifest["notes"].dump(), HasSubstr("is repeated"));
}

TEST(ModalReduction, TooFewModesForTheBandFailTheGate) {
  const auto quality = modal_artifact(pulled_bar(guided_and_held, "modes = 1\nband = 5000"))
                           .manifest.json()["quality"];
  EXPECT_EQ(quality["passed"], false);
  EXPECT_THAT(quality["reason"].dump(), HasSubstr("leave out reduced.modes"));
}

TEST(ModalReduction, AnInputThatChangesTheStructureIsFixed) {
  const auto manifest =
      modal_artifact(
          "inputs.m.range = [1, 3]\n" +
          pulled_bar(
              guided_and_held + "gravity = ['m', 0, 0]\nadded_masses = [{ on = 'x1', mass = 'm' }]",
              "modes = 1"))
          .manifest.json();
  EXPECT_EQ(manifest["inputs"].size(), 1U);
  EXPECT_EQ(manifest["domain"]["fixed_inputs"]["m"], 2);
}

TEST(ModalReduction, LoadsThatItCannotTakeAreNamed) {
  const auto error_with = [](const std::string& before, const std::string& after) {
    auto study = pulled_bar(guided_and_held, "modes = 1", 1);
    study.replace(study.find(before), before.size(), after);
    return error_of([&] { modal_artifact(study); });
  };
  EXPECT_THAT(error_with("-pull", "x < pull ? 1 : 0"), HasSubstr("changes its pattern"));
  EXPECT_THAT(error_with("-pull", "pull * sin(t)"), HasSubstr("pressure: depends on t"));
  EXPECT_THAT(error_with("-pull", "1"), HasSubstr("nothing could drive"));
  EXPECT_THAT(error_with("dynamic", "modal"), HasSubstr("made from one of: dynamic"));
  EXPECT_THAT(error_with("modes = 1", ""), HasSubstr("Add `band`"));
}

}  // namespace
}  // namespace fieldcast::test
