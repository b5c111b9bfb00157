#include <cmath>
#include <numbers>

#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

using fem::make_heat_model;

/// A unit cube of unit heat capacity, so that its mean temperature is the heat that it has taken.
Solved heat_a_cube(int order, std::string_view flux) {
  return solve_heat(fmt::format(R"(
    parameters = {{ cells = 1 }}
    order = {}
    duration = 1000
    initial_temperature = 0
    materials = [{{ conductivity = 0.1, density = 1, specific_heat = 1 }}]
    boundaries = [{{ on = "x0", flux = {} }}]
    [outputs]
    mean = {{ quantity = "mean_temperature" }})",
                                order, flux));
}

TEST(HeatSteps, NeverSkipALoadsHistory) {
  const std::vector<std::pair<std::string, double>> pulses{
      {"'t > 512.3 && t < 512.301 ? 5000 : 0'", 5},
      {"'t > 512.3 && t < 512.301 ? 1e4 * y : 0'", 5},
      {"'100 * exp(-((t - 333) / 0.01)^2)'", std::sqrt(std::numbers::pi)},
      {"'sin(t / 20) > 0.9999 ? 1 : 0'", 8 * 40 * std::acos(0.9999)},
      {"'200 < t < 200.5 ? 4 : 0'", 2},
      {"'mod(t + 3, 125) < 1e-4 ? 1e4 : 0'", 8},
      {"'1e3 * exp(-((mod(t, 250) - 100 / 3) / 1e-3)^2)'", 4 * std::sqrt(std::numbers::pi)},
      {"{ t = [700, 700.1, 700.1], values = [0, 60, 0] }", 3}};
  for (const int order : {1, 2})
    for (const auto& [flux, heat] : pulses)
      EXPECT_NEAR(heat_a_cube(order, flux)["mean"] / heat, 1, 1e-3) << flux << order;
}

TEST(HeatSteps, HoldAThermostatAtItsThreshold) {
  // Once it has settled, the rod is a wall between 50 C and air at 0 C: 50 / (1 / 2 + 1 / 2) W.
  for (const auto* flux : {"'T < 50 ? 400 : 0'", "{ T = [50, 50], values = [400, 0] }"})
    for (const int order : {1, 2}) {
      const auto solved = solve_heat(fmt::format(R"(
        parameters = {{ cells = 1, nx = 4 }}
        order = {}
        duration = 5
        initial_temperature = 0
        materials = [{{ conductivity = 2, density = 1, specific_heat = 1 }}]
        boundaries = [{{ on = "x0", flux = {} }},
                      {{ name = "air", on = "x1", ambient = 0, convection = 2 }}]
        [outputs]
        held = {{ quantity = "temperature", at = [0, 0.5, 0.5] }}
        flow = {{ quantity = "heat_flow", of = "air" }})",
                                                 order, flux));
      EXPECT_NEAR(solved["held"], 50, 0.005) << flux << order;
      EXPECT_NEAR(std::abs(solved["flow"]), 50, 0.01) << flux << order;
    }
}

TEST(HeatSteps, NameALoadThatChatters) {
  EXPECT_THAT(error_of([] { heat_a_cube(1, "'1 - 2 * tanh(1e12 * (T - 30))'"); }),
              HasSubstr("a load chatters"));
}

TEST(HeatFields, AreKeptWithEveryFrameInTheMeshsOrderOnAnyRanks) {
  const StudyFolder folder(heat_study(R"(
    parameters = { cells = 1, nx = 4 }
    order = 1
    duration = 8
    frames = 4
    keep_frames = true
    initial_temperature = "100 * x"
    materials = [{ conductivity = 1e-9, density = 1, specific_heat = 1 }]
    sources = [{ power_density = 3 }])"));
  const auto model = make_model(make_heat_model, folder.study);
  EXPECT_TRUE(model->solve({}).fields.empty());
  const auto fields = model->solve({.keep_fields = true}).fields;
  ASSERT_EQ(fields.size(), 3);
  ASSERT_EQ(fields[2].values.size(), 4 * fields[1].values.size());
  for (std::size_t node = 0; node < fields[1].values.size(); ++node) {
    const double start = 100 * fields[0].values[3 * node];
    EXPECT_NEAR(fields[1].values[node], start + 24, 1e-3);
    for (int frame = 0; frame < 4; ++frame)
      EXPECT_NEAR(fields[2].values[4 * node + frame], start + 6 * (frame + 1), 1e-3);
  }
}

TEST(HeatSteps, CannotLeapAPeakOfHeatCapacity) {
  for (const int order : {1, 2}) {
    const auto solved = solve_heat(fmt::format(R"(
      parameters = {{ cells = 1 }}
      order = {}
      duration = 300
      initial_temperature = 0
      sources = [{{ power = 1 }}]
      [[model.materials]]
      conductivity = 1e-3
      density = 1
      specific_heat = {{ T = [50, 50.25, 50.5], values = [1, 401, 1] }}
      [outputs]
      T = {{ quantity = "temperature", at = [0.2, 0.2, 0.2] }})",
                                               order));
    EXPECT_NEAR(solved["T"], 200, 0.01);
  }
}

TEST(HeatSteps, StayFewAndAccurateHoweverStiffTheBody) {
  for (const int order : {1, 2}) {
    const auto solved = solve_heat(fmt::format(R"(
      parameters = {{ a = 0.001, b = 0.001, c = 0.001 }}
      mesh_size = 0.0003
      order = {}
      duration = 1e5
      initial_temperature = 500
      materials = [{{ conductivity = 400, density = 9000, specific_heat = 400 }}]
      boundaries = [{{ on = "x0", ambient = 20, convection = 10 }}]
      [outputs]
      early = {{ quantity = "mean_temperature", time = 360 }}
      average = {{ quantity = "mean_temperature", time = 360, history = "mean" }}
      late = {{ quantity = "mean_temperature" }})",
                                               order));
    EXPECT_NEAR(solved["early"], 20 + 480 / std::numbers::e, 0.05);
    EXPECT_NEAR(solved["average"], 20 + 480 * (1 - 1 / std::numbers::e), 0.5);
    EXPECT_NEAR(solved["late"], 20, 0.01);
    EXPECT_LT(solved.figures.at("time_steps"), 150);
    EXPECT_LT(solved.figures.at("energy_imbalance"), 1e-5);
  }
}

const std::string quench = heat_study(R"(
  parameters = { a = 0.1, b = 0.05, c = 0.05 }
  mesh_size = 0.012
  order = 1
  duration = "100 * k / 30"
  frames = 8
  checkpoint_interval = 1e-9
  initial_temperature = 900
  boundaries = [{ on = "x0", temperature = "900 - 2 * t" }, { on = "y1", flux = "flux" },
                { on = "z1", ambient = 20, convection = 200, emissivity = 0.8 }]
  [[model.materials]]
  conductivity = "k + T / 100"
  density = 7800
  specific_heat = "500 + T / 4"
  valid_temperatures = [0, 1000]
  [inputs]
  k = { range = [10, 50] }
  flux = { range = [-1e5, 1e6], nominal = -1e4 }
  [outputs]
  T = { quantity = "temperature", at = [0.03, 0.02, 0.04] }
  spread = { quantity = "temperature", at = [0.1, 0, 0], minus = [0.1, 0, 0.05], history = "max" })");

TEST(HeatBatches, APointsResultDoesNotDependOnItsBatch) {
  const StudyFolder folder(quench);
  const auto model = make_model(make_heat_model, folder.study);
  EXPECT_EQ(model->batch_size(), 8);
  std::vector<Request> requests(11);
  for (int i = 0; i < 11; ++i) requests[i].inputs = {10.0 + 4 * i, i == 3 ? 1e6 : -5e3 * i};
  const auto together = model->run(requests);
  EXPECT_THAT(together[3].failure, AllOf(HasSubstr("above 1000 C"), HasSubstr("valid range")));
  for (int i = 0; i < 11; ++i) {
    if (i == 3) continue;
    const auto alone = model->solve(requests[i]);
    ASSERT_EQ(together[i].failure, "");
    EXPECT_EQ(together[i].figures.at("time_steps"), alone.figures.at("explicit_steps"));
    EXPECT_THAT(together[i].outputs, testing::Pointwise(testing::DoubleNear(1e-8), alone.outputs));
  }
}

TEST(HeatCheckpoints, AnInterruptedRunResumesToTheSameResultAndFrames) {
  for (const std::string order : {"order = 1", "order = 2"}) {
    auto text = quench;
    text.replace(text.find("order = 1"), order.size(), order)
        .replace(text.find("0.012"), 5, "0.050");
    const StudyFolder folder(text.insert(text.find("frames"), "time_tolerance = 2\n"));
    const auto& path = folder.folder.path();
    const auto model = make_model(make_heat_model, folder.study);
    const auto whole = model->solve({{30, -1e4}});

    const Request request{
        .inputs = {30, -1e4}, .paraview = path / "a.vtu", .checkpoint = path / "state"};
    create_directories(path / "a-0005.vtu" / "in the way");
    EXPECT_FALSE(model->run({&request, 1})[0].ok());
    remove_all(path / "a-0005.vtu");
    const auto saved = read_file(request.checkpoint);
    const auto resumed = make_model(make_heat_model, folder.study)->solve(request);
    EXPECT_THAT(resumed.notes, testing::ElementsAre(HasSubstr("Resumed at t = ")));
    EXPECT_THAT(resumed.outputs, testing::Pointwise(testing::DoubleNear(1e-5), whole.outputs));
    EXPECT_EQ(resumed.figures.at("time_steps"), whole.figures.at("time_steps"));
    EXPECT_LT(resumed.figures.at("energy_imbalance"), 1e-5);
    EXPECT_THAT(read_file(path / "a.pvd"), AllOf(HasSubstr(R"("0" file="a-0000.vtu")"),
                                                 HasSubstr(R"("100" file="a-0008.vtu")")));
    EXPECT_FALSE(exists(request.checkpoint));
    if (order == "order = 2") continue;

    for (const auto& [bytes, k] :
         {std::pair{saved, 31.0}, {saved.substr(0, saved.size() - 9), 30.0}}) {
      write_file(request.checkpoint, bytes);
      EXPECT_THAT(model->solve({.inputs = {k, -1e4}, .checkpoint = request.checkpoint}).notes,
                  testing::ElementsAre(HasSubstr("began anew")));
    }
    EXPECT_THAT(error_of([&] {
                  solve(*model, {.inputs = {30, 0}, .checkpoint = path / "part.geo"});
                }),
                HasSubstr("is not a checkpoint"));
  }
}

/// CTest also runs this on two and on four ranks.
TEST(HeatRanks, AllRanksTogetherAgreeWithOne) {
  const auto compare = [](const Study& study) {
    const Request request{nominal_values(study.inputs)};
    const auto shared = make_heat_model(study, MPI_COMM_WORLD)->solve(request);
    const auto alone = make_heat_model(study, MPI_COMM_SELF)->solve(request);
    for (std::size_t i = 0; i < alone.outputs.size(); ++i)
      EXPECT_NEAR(shared.outputs[i] / alone.outputs[i], 1, 1e-6) << study.name;
    EXPECT_LT(shared.figures.at("energy_imbalance"), 1e-5);
  };
  auto text = quench;
  compare(StudyFolder(text).study);
  text.replace(text.find("order = 1"), 9, "order = 2").replace(text.find("0.012"), 5, "0.025");
  compare(StudyFolder(text).study);
  compare(example("verification/t4"));
  compare(example("verification/heat-manufactured-tetrahedra"));
  compare(example("oven", {{"length = 1 }", "length = 1, refinement = 0.3 }"}}));
}

/// The default path takes explicit steps here, which share no solver with TS and SNES.
TEST(HeatRanks, ThePetscBackendAgreesWithTheExplicitSteps) {
  const auto with = [](const std::string& backend, MPI_Comm comm) {
    auto text = quench;
    text.replace(text.find("checkpoint_interval = 1e-9"), 26,
                 "time_tolerance = 1e-3\nsolver.backend = '" + backend + "'");
    const StudyFolder folder(text);
    return make_heat_model(folder.study, comm)->solve({nominal_values(folder.study.inputs)});
  };
  const auto builtin = with("builtin", MPI_COMM_SELF);
  const auto petsc = with("petsc", MPI_COMM_WORLD);
  EXPECT_EQ(builtin.figures.at("explicit_steps"), builtin.figures.at("time_steps"));
  EXPECT_EQ(petsc.figures.at("explicit_steps"), 0);
  EXPECT_THAT(petsc.outputs, testing::Pointwise(testing::DoubleNear(0.02), builtin.outputs));
  EXPECT_NEAR(petsc.figures.at("energy_out") / builtin.figures.at("energy_out"), 1, 1e-4);
  EXPECT_LT(petsc.figures.at("energy_imbalance"), 1e-6);
}

/// With k = 1 + T / 100, the potential T + T^2 / 200 is linear in x, and is 150 at x = 1.
TEST(HeatRanks, ThePetscBackendFindsANonlinearSteadyState) {
  const StudyFolder folder(heat_study(R"(
    parameters = { cells = 1, nx = 4 }
    solver.backend = "petsc"
    materials = [{ conductivity = "1 + T / 100" }]
    boundaries = [{ on = "x0", temperature = 0 }, { on = "x1", flux = "250 - T^2 / 100" }]
    [outputs]
    middle = { quantity = "temperature", at = [0.5, 0.5, 0.5] })"));
  EXPECT_NEAR(make_heat_model(folder.study, MPI_COMM_WORLD)->solve({}).outputs[0],
              100 * (std::sqrt(2.5) - 1), 1e-5);
}

TEST(HeatRanks, AFaultOnOneRankIsReportedByAll) {
  EXPECT_THAT(error_of([] {
                solve_heat(R"study(
                  materials = [{ conductivity = 1 }]
                  boundaries = [{ on = "x0", temperature = 0 }]
                  sources = [{ power_density = "sqrt(2.8 - x - y - z)" }])study");
              }),
              AllOf(HasSubstr("power_density"), HasSubstr("finite")));
}

}  // namespace
}  // namespace fieldcast::test
