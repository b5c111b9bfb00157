#include "rom/heat/stepping.hpp"

#include <cmath>
#include <numbers>

#include "core/random.hpp"
#include "runtime/fields.hpp"
#include "runtime/stepper.hpp"
#include "tests/heat/studies.hpp"
#include "tests/rom/scores.hpp"

namespace fieldcast::test {
namespace {

Artifact reduce_to_stepping(const Study& study, int histories) {
  rom::BuildContext context;
  RandomStream random(1, "design");
  for (int i = 0; i < histories; ++i) {
    auto& point = context.design.emplace_back();
    for (const auto& input : study.inputs) point.inputs.push_back(input.at(random.uniform()));
  }
  const auto reduction = rom::make_stepping_reduction(study, MPI_COMM_SELF);
  const auto results =
      reduction->training_model()->run(reduction->training_requests(context.design));
  context.runs.reserve(results.size());
  for (const auto& result : results)
    context.runs.push_back(
        {result, [&](std::size_t field) { return result.fields[field].values; }});
  return reduction->build(context).artifact;
}

/// A stepping model with its state.
struct Driven {
  explicit Driven(const Artifact& artifact)
      : stepper(make_stepper(artifact)),
        reader(make_field_reader(artifact)),
        state(stepper->initial_state().begin(), stepper->initial_state().end()) {}

  Verdict step(std::vector<double> given, double seconds) {
    inputs = std::move(given);
    return stepper->step(state, inputs, seconds);
  }
  [[nodiscard]] Estimate estimate(std::size_t index) const {
    std::vector<Estimate> estimates(stepper->outputs().size());
    stepper->read(state, inputs, estimates);
    return estimates.at(index);
  }
  [[nodiscard]] double output(std::size_t index) const { return estimate(index).mean; }
  /// From one component of a field of the full model.
  [[nodiscard]] double largest_error(const Field& full, int component = 0) const {
    std::vector<double> field(reader->size_of(0));
    if (reader->read_field(0, state, inputs, field, {}).status == Status::refused) return INFINITY;
    double largest = 0;
    for (std::size_t node = 0; node < field.size(); ++node)
      largest = std::max(
          largest, std::abs(field[node] - full.values.at(node * full.components + component)));
    return largest;
  }

  std::unique_ptr<Stepper> stepper;
  std::unique_ptr<FieldReader> reader;
  std::vector<double> state, inputs;
};

const std::string wall = heat_study(R"(
  parameters = { cells = 1, a = 0.1, b = 0.01, c = 0.01, nx = 40, ny = 1, nz = 1 }
  order = 1
  duration = 100
  initial_temperature = 0
  materials = [{ conductivity = "k", specific_heat = 440.5, density = 7200, valid_temperatures = [-60, 200] }]
  boundaries = [{ on = "x0", temperature = 0 }, { on = "x1", temperature = "hot" }]
  [inputs]
  k = { range = [20, 50] }
  hot = { range = [-50, 300], nominal = 50 }
  [outputs]
  inside = { quantity = "temperature", at = [0.08, 0, 0] }
  [reduced]
  type = "stepping"
  driven = ["hot"]
  tolerance = 0.5)");

std::string rewritten(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

const Artifact& reduced_wall() {
  static const Artifact artifact = reduce_to_stepping(StudyFolder(wall).study, 3);
  return artifact;
}

TEST(Stepping, FollowsNafemsT3WithItsSineAsAnInput) {
  Driven model(reduced_wall());
  for (int i = 0; i < 320; ++i)
    model.step({35, 100 * std::sin(std::numbers::pi * (i + 0.5) / 400)}, 0.1);
  EXPECT_NEAR(model.output(0), 36.6031, 0.15);
  EXPECT_EQ(reduced_wall().manifest.json()["quality"]["passed"], true)
      << reduced_wall().manifest.json()["summary"];
}

TEST(Stepping, ReachesTheSteadyStateInOneLongStep) {
  Driven model(reduced_wall());
  EXPECT_EQ(model.step({22, 100}, 1e5).status, Status::ok);
  EXPECT_NEAR(model.output(0), 80, 0.1);
}

TEST(Stepping, CarriesOnFromASavedStateInAnotherCopy) {
  Driven first(reduced_wall()), second(reduced_wall());
  first.step({30, 120}, 7);
  second.step({45, -20}, 3);
  second.state = first.state;
  for (auto* model : {&first, &second}) model->step({30, 10}, 11);
  EXPECT_EQ(first.state, second.state);
}

TEST(Stepping, RefusesWithoutTouchingTheState) {
  Driven model(reduced_wall());
  model.step({30, 100}, 5);
  const auto before = model.state;
  const auto refusal = [&](std::vector<double> inputs, double seconds) {
    const auto verdict = model.step(std::move(inputs), seconds);
    EXPECT_EQ(verdict.status, Status::refused);
    EXPECT_EQ(model.state, before);
    return model.stepper->reason(verdict);
  };
  EXPECT_THAT(refusal({60, 100}, 1), HasSubstr("input k is 60, outside"));
  EXPECT_THAT(refusal({30, 290}, 1), HasSubstr("reaches 290 C"));
  EXPECT_THAT(refusal({30, 100}, -1), HasSubstr("cannot last -1 s"));
  EXPECT_THAT(refusal({30, 100}, 1e12), HasSubstr("too long"));
  model.state.back() = NAN;
  EXPECT_THAT(model.stepper->reason(model.step({30, 100}, 1)), HasSubstr("not a finite number"));
  EXPECT_TRUE(std::isnan(model.output(0)));
}

TEST(Stepping, RefusesABoundaryThatMovesWithAnInput) {
  const StudyFolder folder("inputs = { q.range = [0, 1e3], edge.range = [0.2, 0.7] }\n" +
                           heat_study(R"(
    parameters.cells = 1
    duration = 10
    initial_temperature = 20
    materials = [{ conductivity = 40, density = 8000, specific_heat = 500 }]
    boundaries = [{ where = "z >= 1 && x < edge", flux = "q" }]
    [reduced]
    type = "stepping"
    driven = ["q"])"));
  EXPECT_THAT(error_of([&] { reduce_to_stepping(folder.study, 2); }),
              HasSubstr("moves over the surface with 'edge'"));
}

TEST(Stepping, GivesTheLumpsThatThereAreAndSaysSo) {
  const auto artifact = reduce_to_stepping(
      StudyFolder(rewritten(wall, "nx = 40", "nx = 6") + "\nlumps = 500").study, 3);
  EXPECT_EQ(artifact.manifest.json()["model"]["lumps"], 7);
  EXPECT_THAT(artifact.manifest.json()["notes"].dump(), HasSubstr("500 lumps were asked for"));
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["summary"];
}

TEST(Stepping, FailsItsGateWithTooFewLumps) {
  const auto artifact = reduce_to_stepping(StudyFolder(wall + "\nlumps = 4").study, 3);
  EXPECT_THAT(artifact.manifest.json()["quality"].value("reason", ""),
              HasSubstr("above the tolerance of 0.5 K"));
}

TEST(Stepping, NamesWhatItCannotFollow) {
  const std::vector<std::array<std::string, 3>> cases{
      {R"(temperature = "hot")", R"(temperature = "hot * t")", "depends on the time t"},
      {R"(["hot"])", R"(["k"])", "'k' changes the shape or a material"},
      {R"(["hot"])", R"(["hott"])", "Did you mean 'hot'"},
      {"0, 0] }", "0, 0], time = 3 }", "outputs.inside.time: has no meaning"},
      {"duration = 100", "", "needs a transient model"},
      {"type = 'heat'", "type = 'modal'", "is for heat models"}};
  for (const auto& [from, to, message] : cases) {
    const StudyFolder folder(rewritten(wall, from, to));
    EXPECT_THAT(error_of([&] {
                  static_cast<void>(rom::make_stepping_reduction(folder.study, MPI_COMM_SELF));
                }),
                HasSubstr(message));
  }
}

/// An insulated cube of 1 kg at 500 J/(kg K), with a source of that `power` and further keys.
std::string heated_cube(const std::string& power, const std::string& keys = "") {
  return heat_study(fmt::format(R"(
    parameters = {{ cells = 1, a = 0.1, b = 0.1, c = 0.1, nx = 8, ny = 1, nz = 1 }}
    order = 1
    duration = 100
    initial_temperature = 0
    materials = [{{ conductivity = 200, specific_heat = 500, density = 1000 }}]
    sources = [{{ power = "{}" }}]
    {}
    [inputs]
    u = {{ range = [0, 10], nominal = 1 }}
    v = {{ range = [0, 1] }}
    [outputs]
    mean = {{ quantity = "mean_temperature" }}
    [reduced]
    type = "stepping"
    driven = ["u", "v"])",
                                power, keys));
}

TEST(Stepping, EvaluatesANarrowPeakTimesAStepAsTheStudyWroteThem) {
  const auto artifact = reduce_to_stepping(
      StudyFolder(heated_cube("(50 + 400 * exp(-((u - 7.3) / 0.002)^2)) * (v < 0.9 ? 1 : 2)"))
          .study,
      3);
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["quality"];
  for (const auto [u, v, watts] : {std::array{7.3, 0.95, 900.0},
                                   {7.3, 0.89, 450.0},
                                   {7.2, 0.91, 100.0},
                                   {7.302, 0.0, 50 + 400 / std::numbers::e}}) {
    Driven model(artifact);
    EXPECT_EQ(model.step({u, v}, 50).status, Status::ok) << u;
    EXPECT_NEAR(model.output(0), watts * 50 / 500, 1e-3) << u;
  }
}

TEST(Stepping, FailsItsGateWhereAFormulaCannotBeSeparated) {
  const auto artifact = reduce_to_stepping(
      StudyFolder(
          heated_cube(
              "100", "boundaries = [{ on = 'z1', flux = 'abs(100 * x - u) < 0.7 ? 1e5 * v : 0' }]"))
          .study,
      3);
  EXPECT_THAT(artifact.manifest.json()["quality"].value("reason", ""),
              HasSubstr("fit of its 'loads' to the inputs"));
}

/// A slab under a flux on one face and convection on the other, from rest at its ambient.
TEST(Stepping, ItsSpreadHoldsForInputsHeldForAnyTime) {
  const auto text = heat_study(R"(
    parameters = { cells = 1, a = 0.05, b = 0.03, c = 0.01, nx = 12, ny = 5, nz = 1 }
    order = 1
    duration = 300
    initial_temperature = 10
    materials = [{ conductivity = "k", specific_heat = 460, density = 7800 }]
    boundaries = [{ on = "x0", flux = "q" }, { name = "wet", on = "y1", ambient = 10, convection = "h" }]
    [inputs]
    q = { range = [0, 2e5], nominal = 3e4 }
    h = { range = [10, 3000], nominal = 200 }
    k = { range = [10, 120] }
    [outputs]
    hot = { quantity = "max_temperature" }
    far = { quantity = "temperature", at = [0.05, 0, 0] }
    lost = { quantity = "heat_flow", of = "wet" }
    stored = { quantity = "stored_energy" }
    [reduced]
    type = "stepping"
    driven = ["q", "h"])");
  const StudyFolder folder(text);
  const auto artifact = reduce_to_stepping(folder.study, 6);
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["quality"];

  const StudyFolder timed(rewritten(rewritten(text, "duration = 300", "duration = 'end'"),
                                    "[outputs]", "end.range = [0.1, 2000]\n[outputs]"));
  const auto full = make_model(fem::make_heat_model, timed.study);
  RandomStream random(3, "held");
  std::array<Scores, 4> scores;
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<double> point;
    for (const auto& input : folder.study.inputs)
      point.push_back(input.at(trial % 3 == 0 ? std::round(random.uniform()) : random.uniform()));
    const double seconds = 0.1 * std::pow(1e4, random.uniform());
    Driven model(artifact);
    const int calls = trial % 2 == 0 ? 1 : 40;
    Verdict verdict;
    for (int call = 0; call < calls; ++call) verdict = model.step(point, seconds / calls);
    if (verdict.status != Status::ok) continue;
    point.push_back(seconds);
    const auto truth = full->solve({.inputs = point, .fidelity = {.time = 1}}).outputs;
    for (std::size_t i = 0; i < scores.size(); ++i) scores[i].add(model.estimate(i), truth[i]);
  }
  for (const auto& own : scores) {
    EXPECT_GE(own.count(), 51);
    own.expect_honest();
    EXPECT_LT(own.bluntness(), 10);
  }
}

/// A heated insert in a casing, on quadratic cells, with a law of temperature and one of place.
TEST(Stepping, FollowsTwoMaterialsAndGivesEveryKindOfOutput) {
  const std::string geometry = R"(
    Point(1) = {0, 0, 0};
    l[] = Extrude {0, 0.01, 0} { Point{1}; Layers{1}; };
    s[] = Extrude {0, 0, 0.02} { Curve{l[1]}; Layers{2}; Recombine; };
    a[] = Extrude {0.02, 0, 0} { Surface{s[1]}; Layers{3}; Recombine; };
    b[] = Extrude {0.02, 0, 0} { Surface{a[0]}; Layers{5}; Recombine; };
    Physical Volume("insert") = {a[1]};
    Physical Volume("casing") = {b[1]};
    Physical Surface("outside") = {b[0]};)";
  const auto text = heat_study(R"x(
    duration = 600
    initial_temperature = "20 + 500 * z"
    materials = [{ region = "insert", conductivity = "50 - 0.03 * T", specific_heat = "450 + 0.3 * T", density = 7850 },
                 { region = "casing", conductivity = "8 + 0.01 * T", specific_heat = 900, density = 2500 }]
    boundaries = [{ name = "air", on = "outside", ambient = "air", convection = "150 + 0.2 * T", emissivity = 0.8 }]
    sources = [{ region = "insert", power = "power" }]
    [inputs]
    power = { range = [0, 30] }
    air = { range = [0, 60] }
    [outputs]
    hottest = { quantity = "max_temperature" }
    coldest = { quantity = "min_temperature", region = "casing" }
    mean = { quantity = "mean_temperature", on = "outside" }
    flow = { quantity = "heat_flow", of = "air" }
    lost = { quantity = "energy", of = "air" }
    stored = { quantity = "stored_energy" }
    [reduced]
    type = "stepping"
    driven = ["power", "air"]
    tolerance = 1.5)x");
  const auto artifact = reduce_to_stepping(StudyFolder(text, geometry).study, 3);
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["summary"];

  const StudyFolder timed(rewritten(text, R"(power = "power")", R"(power = "t < 400 ? 24 : 3")"),
                          geometry);
  const auto full = make_model(fem::make_heat_model, timed.study)
                        ->solve({.inputs = {0, 10}, .keep_fields = true});
  Driven model(artifact);
  model.step({24, 10}, 400);
  model.step({3, 10}, 200);
  EXPECT_LT(model.largest_error(full.fields[1]), 1.5);
  for (std::size_t i = 0; i < 3; ++i) EXPECT_NEAR(model.output(i), full.outputs[i], 1.5) << i;
  for (std::size_t i = 3; i < 6; ++i) EXPECT_NEAR(model.output(i) / full.outputs[i], 1, 0.01) << i;
}

/// The full run is the holding example, whose formulas of time the reduction never sees.
TEST(Stepping, FollowsTheOvenThroughAHoldingEpisode) {
  const std::string mesh = "around = 16, radial = 8, layers = 4";
  const auto artifact = reduce_to_stepping(
      example("oven-stepping", {{R"(diameter = "diameter")", mesh}, {"diameter / 2", "0.05"}}), 6);
  const auto holding = example(
      "oven-holding",
      {{"order = 1", "order = 1\nkeep_frames = true\nframes = 33\nparameters = {" + mesh + "}"}});
  const auto full =
      make_model(fem::make_heat_model, holding)
          ->solve({.inputs = {300, 0.2}, .fidelity = {.time = 1}, .keep_fields = true});
  const auto travel = [](double t) {
    return t < 375   ? 0.04 * t
           : t < 675 ? 15 + 0.5 * std::sin(8 * std::numbers::pi * (t - 375) / 300)
                     : 0.04 * (t - 300);
  };
  Driven model(artifact);
  double largest = 0;
  for (int tick = 1; tick <= 1650; ++tick) {
    const double time = tick / 2.0;
    auto inputs = nominal_values(model.stepper->inputs());
    for (int zone = 2; zone < 7; ++zone) inputs[zone] *= time > 375 && time <= 675 ? 0.2 : 1;
    inputs[7] = 2 * (travel(time) - travel(time - 0.5));
    ASSERT_EQ(model.step(inputs, 0.5).status, Status::ok) << time;
    if (tick % 50 == 0)
      largest = std::max(largest, model.largest_error(full.fields[2], tick / 50 - 1));
    if (time == 812.5) {
      EXPECT_NEAR(model.output(0), full.outputs[2], 2);
    }
  }
  EXPECT_LT(largest, 5);
  EXPECT_NEAR(model.output(2), 21, 1e-9);
  EXPECT_NEAR(model.output(3) / full.outputs[4], 1, 1e-3);
  const double stated = artifact.manifest.json()["fields"][0]["accuracy"]["max_error"];
  EXPECT_GT(stated, largest / 10);
  EXPECT_LT(stated, largest * 10);
}

}  // namespace
}  // namespace fieldcast::test
