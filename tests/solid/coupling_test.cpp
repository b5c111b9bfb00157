#include "core/random.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

const std::string square_bar =
    "parameters = { b = 0.1, c = 0.1, cells = 1, nx = 6, ny = 1, nz = 1 }\n";

std::vector<double> modes_with(const std::string& keys, double modulus = 200e9,
                               double density = 8000) {
  return solve_text(fem::make_modal_model, part(keys, modulus, 0.3, density))
      .lists.at("frequencies");
}

TEST(Coupling, MoreMassNeverRaisesAFrequency) {
  RandomStream random(5, "masses");
  const std::array places{"on = 'z1'",
                          "on = 'x1'",
                          "on = ['y0', 'y1']",
                          "where = '1'",
                          "where = 'x > 0.37 && y >= 0.2'",
                          "where = 'x + y + z > 0.81'"};
  for (int trial = 0; trial < 6; ++trial) {
    const auto body =
        fmt::format("parameters = {{ b = 0.2, c = 0.05, cells = {}, nx = 4, nz = 1 }}\n{}",
                    1 + trial % 4, trial % 3 == 0 ? "" : clamped);
    auto before = modes_with(body);
    std::string masses;
    for (int added = 0; added < 4; ++added) {
      const double mass = std::pow(10, 4 * random.uniform() - 2);
      const std::array<std::string, 3> kinds{
          "", ", coupling = 'spread'",
          fmt::format(", offset = [{}, 0, {}], inertia = [{:e}, 0, {:e}]", random.normal() / 5,
                      random.normal() / 5, mass * random.uniform(), mass / 100)};
      masses += fmt::format("{{ {}, mass = {:e}{} }}, ", places.at(random.below(places.size())),
                            mass, kinds.at(random.below(kinds.size())));
      const auto after = modes_with(fmt::format("{}masses = [{}]", body, masses));
      for (std::size_t mode = 0; mode < after.size(); ++mode)
        EXPECT_LE(after[mode], before[mode] * (1 + 1e-7)) << masses;
      before = after;
    }
  }
}

TEST(Coupling, OnlyARigidMassStiffens) {
  const auto first = [](const std::string& keys) {
    return modes_with(square_bar + clamped +
                      "masses = [{ where = 'z >= 0.1 && x > 0.15', mass = 1e-3" + keys + " }]")[0];
  };
  const double bare = modes_with(square_bar + clamped)[0];
  EXPECT_NEAR(first(""), bare, 1e-4 * bare);
  EXPECT_GT(first(", coupling = 'rigid'"), 1.1 * bare);
}

TEST(Coupling, ASpreadMassActsAsMoreDensityAndHasItsWeight) {
  const std::string strip =
      "parameters = { b = 0.02, c = 0.02, cells = 1, nx = 16, ny = 1, nz = 1 }\n" + clamped;
  const std::string coat = "masses = [{ on = ['z0', 'z1'], mass = 9.6, coupling = 'spread' }]\n";
  EXPECT_NEAR(modes_with(strip + coat)[0] / modes_with(strip)[0], 0.5, 2e-4);
  EXPECT_THAT(solve_text(fem::make_static_model, part(strip + coat + R"(
    gravity = [0, 0, -10]
    [outputs]
    weight = { quantity = "reaction_z" }
    moment = { quantity = "reaction_moment_y" })"))
                  .outputs,
              each_within(1e-6, {128, -64}));
  EXPECT_THAT(
      error_in(fem::make_modal_model,
               part("masses = [{ on = 'z1', mass = 1, coupling = 'spread', offset = [0, 0, 1] }]")),
      HasSubstr("has no meaning for a mass that is spread"));
}

TEST(CouplingRanks, DistributedSpringsAloneHoldABodyWithEitherSolver) {
  // A stiff cube of 8,000 kg, with as much again on top, on springs that let it slide and turn.
  for (const auto* method : {"direct", "multigrid"})
    EXPECT_THAT(modes_with(fmt::format(R"(
      parameters = {{ cells = 1, nx = 3, ny = 3, nz = 3 }}
      modes = 2
      solver.method = "{}"
      masses = [{{ on = "z1", mass = 8000, inertia = [0, 0, 2000] }}]
      springs = [{{ on = "z0", coupling = "distributed", fix = "rx ry", stiffness = {{ z = 16e3, rz = 3e4 }} }}])",
                                       method)),
                each_within(1e-5, {1 / (2 * pi), 3 / (2 * pi)}))
        << method;
}

TEST(CouplingRanks, DistributedSpringsLeaveTheirFaceFreeToShrink) {
  for (const auto* method : {"direct", "multigrid"}) {
    const auto solved = solve_text(fem::make_static_model, part(square_bar + fmt::format(R"(
      solver.method = "{}"
      springs = [{{ on = "x0", coupling = "distributed", fix = "y z rx ry rz", stiffness = {{ x = 1e9 }} }}]
      loads = [{{ on = "x1", force = [1e5, 0, 0] }}]
      [outputs]
      end = {{ quantity = "displacement_x", at = [1, 0, 0] }}
      side = {{ quantity = "displacement_y", at = [0, 0.1, 0] }}
      stress = {{ quantity = "von_mises" }}
      held = {{ quantity = "reaction_x" }})",
                                                                                         method)));
    EXPECT_THAT(solved.outputs, each_within(1e-5, {1e-4 + 5e-5, -0.3 * 5e-5 * 0.05, 1e7, -1e5}))
        << method;
  }
}

TEST(Coupling, AWeightOnAnArmTipsDistributedSpringsAsItDoesRigidOnes) {
  // An inverted pendulum: m L^2 w^2 = k - m g L, with the mass 3 m above the springs.
  const auto pendulum = [](double stiffness) {
    return modes_with(fmt::format(R"(
      parameters.cells = 1
      modes = 1
      gravity = [0, 0, -10]
      masses = [{{ on = "z1", mass = 1e5, offset = [0, 0, 2] }}]
      springs = [{{ on = "z0", coupling = "distributed", fix = "x y z rx rz", stiffness.ry = {:e} }}])",
                                  stiffness),
                      400e9, 30)[0];
  };
  EXPECT_NEAR(pendulum(6.6e6), 2 / (2 * pi), 2e-4);
  EXPECT_THAT(error_of([&] { pendulum(2e6); }), HasSubstr("unstable"));
}

TEST(Coupling, AMomentBendsABarUniformly) {
  for (const auto* coupling : {"distributed", "rigid"}) {
    const auto solved = solve_text(fem::make_static_model, part(square_bar + clamped +
                                                                    fmt::format(R"(
      loads = [{{ on = "x1", moment = [0, 500, 0], coupling = "{}" }}]
      [outputs]
      tip = {{ quantity = "displacement_z", at = [1, 0.05, 0.05] }}
      fibre = {{ quantity = "stress_xx", at = [0.5, 0.05, 0.1] }}
      held = {{ quantity = "reaction_moment_y" }})",
                                                                                coupling),
                                                                200e9, 0));
    constexpr double inertia = 1e-4 / 12;
    EXPECT_THAT(solved.outputs,
                each_within(1e-6, {-500 / (2 * 200e9 * inertia), 500 * 0.05 / inertia, -500}));
  }
  EXPECT_THAT(error_of([] {
                solve_text(
                    fem::make_static_model,
                    part(square_bar + clamped +
                         "loads = [{ where = 'x >= 1 && y + z <= 0', moment = [1, 0, 0] }]"));
              }),
              HasSubstr("cannot carry it"));
}

TEST(Coupling, ARigidLoadKeepsItsFaceFromShrinking) {
  const auto narrowing = [](const std::string& keys) {
    const auto solved = solve_text(
        fem::make_static_model,
        part(square_bar + clamped + "loads = [{ on = 'x1', force = [1e5, 0, 0]" + keys + R"( }]
      [outputs]
      side = { quantity = "displacement_y", at = [1, 0, 0.05] })"));
    return solved["side"];
  };
  EXPECT_NEAR(narrowing(""), 0.3 * 5e-5 * 0.05, 1e-9);
  EXPECT_NEAR(narrowing(", coupling = 'rigid'"), 0, 1e-12);
}

TEST(Coupling, SharedWorkFollowsDistributedSpringsAndSpreadMasses) {
  const StudyFolder folder(
      "inputs = { k = { range = [1e6, 1e9], scale = 'log' }, m.range = [1, 90] }\n" +
      part(square_bar + R"(
    masses = [{ on = "x1", mass = "m", offset = [0.1, 0, 0] }, { on = "z1", mass = "m / 2", coupling = "spread" }]
    springs = [{ on = "x0", coupling = "distributed", fix = "x y z rx", stiffness = { ry = "k", rz = "9 * k" } }]
    [outputs]
    first = { quantity = "frequency", mode = 1 })"));
  const std::vector<Request> requests{{{2e6, 80}}, {{5e8, 3}}, {{3e7, 20}}};
  const auto results = make_model(fem::make_modal_model, folder.study)->run(requests);
  const auto alone = make_model(fem::make_modal_model, folder.study);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    EXPECT_TRUE(results[i].figures.contains("basis_size"));
    EXPECT_THAT(results[i].outputs, each_within(1e-6, alone->solve(requests[i]).outputs));
  }
}

TEST(CouplingRanks, AnAccelerometerReadsTheShakingBaseAndWhatRingsOnIt) {
  // 16,000 kg on springs of 1 Hz, whose base accelerates by 3 sin(w t) from rest, at w = pi.
  for (const auto* cells : {"1", "4"}) {
    const auto solved = solve_text(fem::make_dynamic_model, part(fmt::format(R"toml(
      parameters = {{ cells = 1, nx = {0}, ny = {0}, nz = {0} }}
      duration = 1.25
      time_step = 0.002
      gravity = [0, 0, "-3 * sin(pi * t)"]
      masses = [{{ on = "z1", mass = 8000 }}]
      springs = [{{ on = "z0", coupling = "distributed", fix = "x y rx ry rz", stiffness.z = "16000 * 4 * pi^2" }}]
      [outputs]
      early = {{ quantity = "acceleration_z", at = [0, 0, 1], time = 0.3 }}
      last = {{ quantity = "acceleration_z", at = [0, 0, 1] }}
      most = {{ quantity = "acceleration", over_time = "max" }})toml",
                                                                             cells)));
    const auto exact = [](double t) { return 4 * std::sin(pi * t) - 2 * std::sin(2 * pi * t); };
    EXPECT_THAT(solved.outputs, each_within(5e-4, {exact(0.3), exact(1.25), exact(2.0 / 3)}));
  }
}

}  // namespace
}  // namespace fieldcast::test
