#include "core/files.hpp"
#include "fem/algebra/petsc.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

constexpr auto dynamic = fem::make_dynamic_model;

/// One kilogram on a spring of 1 Hz, pushed by `force`.
std::string oscillator(const std::string& force, const std::string& keys) {
  return part(fmt::format(R"(
    parameters = {{ cells = 1, nx = 1, ny = 1, nz = 1 }}
    springs = [{{ on = "z0", fix = "x y rx ry rz", stiffness.z = "4 * pi^2" }}]
    loads = [{{ on = "z1", force = [0, 0, "{}"] }}]
    {})",
                          force, keys),
              1e8, 0.3, 1);
}
const std::string at_the_end = "\n[outputs]\nu = { quantity = 'displacement_z', at = [0, 0, 0] }\n";

double step_response(double time, double ratio) {
  const double root = std::sqrt(1 - ratio * ratio);
  const double phase = 2 * pi * root * time;
  return 1 - std::exp(-2 * pi * ratio * time) * (std::cos(phase) + ratio / root * std::sin(phase));
}

TEST(DynamicRanks, ADampedOscillatorFollowsItsStepResponse) {
  for (const auto* damping :
       {"ratio = 0.05, frequencies = [1, 9]", "mass = '0.2 * pi'", "stiffness = '0.05 / pi'"}) {
    const auto solved = solve_text(
        dynamic, oscillator("4 * pi^2", fmt::format("duration = 3.3\ndamping = {{ {} }}", damping) +
                                            at_the_end + R"(
      early = { quantity = "displacement_z", at = [0, 0, 0], time = 0.7123 }
      most = { quantity = "displacement_z", at = [0, 0, 0], over_time = "max" })"));
    EXPECT_THAT(solved.outputs,
                each_within(1e-2, {step_response(3.3, 0.05), step_response(0.7123, 0.05),
                                   step_response(0.5006, 0.05)}));
  }
}

TEST(Dynamic, EachTimeLevelQuartersTheError) {
  const StudyFolder study(
      oscillator("4 * pi^2", "duration = 1.25\ntime_step = 0.025" + at_the_end));
  const auto error = [&](int level) {
    return solve(dynamic, study.study, {.time = level})["u"] - 1;
  };
  EXPECT_NEAR(error(0) / error(1), 4, 0.05);
}

TEST(Dynamic, AShortPulseIsNeverSteppedOver) {
  for (const std::string step : {"", "time_step = 0.02"}) {
    const auto solved = solve_text(dynamic, oscillator("t > 0.3012 && t < 0.3032 ? 1000 * pi : 0",
                                                       "duration = 1\n" + step + R"(
      [outputs]
      u = { quantity = "displacement_z", at = [0, 0, 0], over_time = "peak" })"));
    EXPECT_NEAR(solved["u"], 1, 0.02);
  }
}

TEST(Dynamic, RepeatedBlowsKeepTheirImpulseHoweverBrief) {
  // Each of the three comes a period after the last, and adds 1 to the swing.
  for (const auto* force : {"0.3 < mod(t, 1) < 0.3 + 1e-8 ? 2e8 * pi : 0",
                            "2e8 * sqrt(pi) * exp(-((mod(t, 1) - 0.3) / 1e-8)^2)"}) {
    const auto solved = solve_text(dynamic, oscillator(force, R"(duration = 3
      time_step = 0.005
      [outputs]
      u = { quantity = "displacement_z", at = [0, 0, 0], over_time = "peak" })"));
    EXPECT_NEAR(solved["u"], 3, 0.01) << force;
  }
}

TEST(Dynamic, ALoadThatIsReleasedLeavesAFreeVibration) {
  const auto solved = solve_text(dynamic, oscillator("t > 0 ? 0 : 4 * pi^2", R"(
    duration = 2
    initial_state = "equilibrium"
    [outputs]
    least = { quantity = "displacement_z", at = [0, 0, 0], over_time = "min" }
    rms = { quantity = "displacement_z", at = [0, 0, 0], over_time = "rms" })"));
  EXPECT_THAT(solved.outputs, each_within(5e-3, {-1, std::sqrt(0.5)}));
}

TEST(DynamicRanks, AStressWaveDoublesAtAClampedEnd) {
  // The wave takes 0.2 ms along the bar, and the load rises over a quarter of that.
  const auto bar = solve_text(dynamic, part(clamped + R"x(
    parameters = { b = 0.02, c = 0.02, cells = 1, nx = 50, ny = 1, nz = 1 }
    duration = 4e-4
    time_step = 5e-7
    loads = [{ on = "x1", pressure = "1e6 * sin(pi / 2 * min(t / 5e-5, 1))^2" }]
    [outputs]
    tip = { quantity = "displacement_x", at = [1, 0, 0] }
    root = { quantity = "stress_xx", at = [0, 0, 0] })x",
                                            200e9, 0));
  EXPECT_THAT(bar.outputs, each_within(1e-2, {-1e6 / (8000 * 5000) * (4e-4 - 2.5e-5), -2e6}));
}

/// A beam of some 3,000 unknowns, with and without a solve for each step.
std::array<Solved, 2> shared_and_not(const std::string& keys) {
  const auto solved = [&](bool share) {
    return solve_text(dynamic, part(clamped + keys + fmt::format("\nsolver.share = {}", share) + R"(
      parameters = { b = 0.1, c = 0.06, cells = 1, nx = 20, ny = 2, nz = 2 }
      duration = 0.1
      [outputs]
      tip = { quantity = "displacement_z", at = [1, 0, 0] }
      early = { quantity = "displacement_y", at = [1, 0, 0], time = 0.03711 }
      root = { quantity = "stress_xx", at = [0.1, 0, 0], over_time = "peak" })",
                                    200e9, 0.3));
  };
  return {solved(true), solved(false)};
}

TEST(DynamicRanks, SuperposingGivesWhatASolveForEachStepDoes) {
  const auto [shared, plain] = shared_and_not(R"x(
    damping = { ratio = 0.02, frequencies = [50, 300] }
    initial_state = "equilibrium"
    gravity = [0, "20 * sin(400 * t)", -9.81]
    time_step = 2e-4
    loads = [{ on = "x1", force = [0, 0, "t > 0.0133 ? 900 : 0"] }])x");
  EXPECT_EQ(shared.figures.at("superposed"), 1);
  EXPECT_EQ(plain.figures.at("superposed"), 0);
  for (const auto* name : {"tip", "early", "root"})
    EXPECT_NEAR(shared[name] / plain[name], 1, 1e-6) << name;
}

TEST(Dynamic, ALoadThatTravelsIsSolvedAtEachStep) {
  const auto [shared, plain] = shared_and_not(R"x(
    time_step = 1e-3
    loads = [{ on = "z1", pressure = "1e5 * exp(-(30 * (x - 10 * t))^2)" }])x");
  EXPECT_EQ(shared.figures.at("superposed"), 0);
  EXPECT_EQ(shared.outputs, plain.outputs);
}

TEST(Dynamic, AnInterruptedRunResumesToTheSameResult) {
  const StudyFolder study(oscillator(
      "sin(t)", "duration = 2\ntime_step = 0.1\ncheckpoint_interval = 1e-9" + at_the_end +
                    "rms = { quantity = 'displacement_z', over_time = 'rms' }"));
  const auto& path = study.folder.path();
  const auto model = make_model(dynamic, study.study);
  const Request request{.paraview = path / "a.vtu", .checkpoint = path / "state"};
  create_directories(path / "a-0053.vtu" / "in the way");
  EXPECT_FALSE(model->run({&request, 1})[0].ok());
  remove_all(path / "a-0053.vtu");

  const auto resumed = solve(*model, request);
  EXPECT_THAT(resumed.notes, testing::ElementsAre("Resumed at t = 1 s."));
  EXPECT_EQ(resumed.outputs, solve(*model, {}).outputs);
  EXPECT_FALSE(exists(request.checkpoint));
}

TEST(Dynamic, WritesATimeSeriesForParaView) {
  const StudyFolder study(oscillator("1", "duration = 2\ntime_step = 0.3"));
  solve(*make_model(dynamic, study.study), {.paraview = study.folder.path() / "a&b.vtu"});
  EXPECT_THAT(read_file(study.folder.path() / "a&b.pvd"),
              HasSubstr(R"(timestep="2" file="a&amp;b-0100.vtu")"));
  EXPECT_THAT(read_file(study.folder.path() / "a&b-0100.vtu"), HasSubstr("von_mises"));
}

// The load is along the axis, so no iteration on it need meet the buckling mode.
TEST(DynamicRanks, EverySolverRefusesAColumnAboveGreenhillsWeight) {
  const double critical = 7.8373 * 200e9 * 25e-4 / 12 / 8000;
  for (const auto* solver :
       {"method = 'direct'", "method = 'multigrid'", "method = 'direct', backend = 'petsc'",
        "method = 'direct', petsc_options = '-pc_type lu -pc_factor_mat_solver_type mumps'"}) {
    const auto column =
        part(fmt::format("solver = {{ {} }}\ngravity = [{}, 0, 0]\n", solver, -1.5 * critical) +
                 clamped + R"(
      parameters = { b = 0.05, c = 0.05, cells = 1, nx = 12, ny = 2, nz = 2 }
      prestress = true
      duration = 1e-3
      time_step = 1e-4)",
             200e9, 0);
    EXPECT_THAT(error_of([&] { solve_text(fem::make_dynamic_model, column); }),
                testing::HasSubstr("buckles"))
        << solver;
  }
  fem::check(PetscOptionsClear(nullptr));
}

// A step on one oscillator overshoots by exp(-π ζ / √(1 - ζ²)).
TEST(Dynamic, ModalDampingGivesAnOscillatorsOvershoot) {
  const auto solved = solve_text(fem::make_dynamic_model, part(clamped + R"(
    parameters = { a = 1, b = 0.1, c = 0.1, cells = 1, nx = 2, ny = 1, nz = 1 }
    masses = [{ on = "x1", mass = 2e5 }]
    loads = [{ on = "x1", force = [2e9, 0, 0] }]
    damping = { ratio = 0.1 }
    duration = 0.05
    [outputs]
    peak = { quantity = "displacement_x", over_time = "peak" })",
                                                               200e9, 0));
  EXPECT_NEAR(solved["peak"], 1 + std::exp(-pi * 0.1 / std::sqrt(0.99)), 2e-3);
}

}  // namespace
}  // namespace fieldcast::test
