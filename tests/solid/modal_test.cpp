#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/files.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

constexpr auto modal = fem::make_modal_model;
const double shear_speed = std::sqrt(200e9 / 2.6 / 8000);
const double pressure_speed = shear_speed * std::sqrt(3.5);

std::vector<double> frequencies_of(const std::string& study,
                                   const std::string& geometry = block_geo) {
  return solve_text(modal, study, geometry).lists.at("frequencies");
}

TEST(Modal, LandTowerMatchesItsSolidReferenceAndTellsItsPairApartByShape) {
  const auto tower = solve_example(modal, "tower-land");
  EXPECT_THAT(tower.outputs, each_within(5e-3, {347'400, 0.3178, 0.3208}));
  EXPECT_THAT(tower.lists.at("frequencies"),
              each_within(2e-2, {0.3178, 0.3208, 1.477, 1.859, 2.212, 3.460}));
  EXPECT_GT(tower.lists.at("effective_mass_y")[0], 0.6);
  EXPECT_LT(tower.lists.at("effective_mass_x")[0], 1e-6);
  EXPECT_GT(tower.lists.at("effective_mass_x")[1], 0.6);
}

TEST(Modal, Oc3TowerOnCoupledSpringsMatchesATimoshenkoBeam) {
  EXPECT_THAT(solve_example(modal, "tower-oc3").outputs,
              each_within(5e-3, {237'039 + 285'515, 0.2441, 0.2456}));
}

TEST(Modal, Fv52OnHardSupports) {
  EXPECT_THAT(
      solve_example(modal, "fv52-hard").lists.at("frequencies"),
      each_within(2e-3, {45.98, 109.90, 109.90, 155.04, 155.04, 168.92, 206.01, 206.01, 219.26}));
}

TEST(Modal, Fv42HasItsRadialMode) {
  // Of an octant's modes, the radial one carries most mass outward along all three axes at once.
  const auto sphere = solve_example(modal, "fv42");
  std::vector<double> outward;
  for (std::size_t i = 0; i < sphere.lists.at("frequencies").size(); ++i)
    outward.push_back(
        std::min({sphere.lists.at("effective_mass_x")[i], sphere.lists.at("effective_mass_y")[i],
                  sphere.lists.at("effective_mass_z")[i]}));
  EXPECT_NEAR(sphere.lists.at("frequencies")[std::ranges::max_element(outward) - outward.begin()],
              369.943, 0.003 * 369.943);
}

class EachCellAndMethod : public testing::TestWithParam<std::tuple<int, const char*>> {
 protected:
  static std::string keys() {
    const auto [cells, method] = GetParam();
    return fmt::format(
        "parameters = {{ cells = {}, nx = 4, ny = 4, nz = 4 }}\nmesh_size = 0.22\nsolver.method = "
        "'{}'\n",
        cells, method);
  }
};
INSTANTIATE_TEST_SUITE_P(ModalRanks, EachCellAndMethod,
                         testing::Combine(testing::Range(0, 4),
                                          testing::Values("direct", "multigrid")));

TEST_P(EachCellAndMethod, ACubeBetweenWallsHasEveryExactModeAndNoOther) {
  // Plane waves: shear waves along (1, 1, 0) and (1, 1, 1), then pressure waves along (1, 0, 0).
  std::vector<double> exact(3, shear_speed * std::sqrt(2) / 2);
  exact.insert(exact.end(), 2, shear_speed * std::sqrt(3) / 2);
  exact.insert(exact.end(), 3, pressure_speed / 2);
  EXPECT_THAT(frequencies_of(part(keys() + "modes = 8" + sliding_walls)), each_within(4e-3, exact));
}

TEST_P(EachCellAndMethod, AFreeCubeHasSixRigidModesApartAndAllThreeLameModes) {
  const auto cube = solve_text(modal, part(keys() + "modes = 14"));
  EXPECT_EQ(cube.figures.at("rigid_modes"), 6);
  const auto& found = cube.lists.at("frequencies");
  const double lame = shear_speed / std::sqrt(2);
  EXPECT_GT(found[0], 0.6 * lame);
  EXPECT_EQ(std::ranges::count_if(found, [&](double f) { return std::abs(f / lame - 1) < 1e-2; }),
            3);
}

TEST(ModalRanks, EveryMethodAgreesWithEveryOther) {
  for (const int order : {1, 2}) {
    const auto with = [&](const std::string& solver) {
      return frequencies_of(part(fmt::format("mesh_size = {}\norder = {}\nsolver = {{ {} }}\n",
                                             0.125 * order, order, solver) +
                                 clamped));
    };
    const auto direct = with("method = 'direct'");
    EXPECT_THAT(with("method = 'multigrid'"), each_within(1e-7, direct));
    EXPECT_THAT(with("method = 'multigrid', petsc_options = '-pc_gamg_coarse_eq_limit 100'"),
                each_within(1e-7, direct));
    EXPECT_THAT(with("method = 'direct', petsc_options = '-mat_mumps_icntl_7 0'"),
                each_within(1e-7, direct));
  }
}

TEST(ModalRanks, AggregationAgreesWithAFactorOnAHeldAndOnAFreeBody) {
  const std::string cube =
      "order = 1\nmodes = 5\nparameters = { cells = 1, nx = 15, ny = 15, nz = 15 }\n";
  for (const auto& supports : {clamped + "masses = [{ on = 'x1', mass = 100 }]\n", std::string()})
    EXPECT_THAT(
        frequencies_of(part(cube + supports + "solver.method = 'multigrid'")),
        each_within(1e-7, frequencies_of(part(cube + supports + "solver.method = 'direct'"))));
}

// A cube's modes come in threes, which one Krylov sequence cannot find. Distributed masses and
// springs add low-rank terms to the inertia count.
TEST(ModalRanks, SlepcFindsTheSameModesEqualOnesIncluded) {
  const std::string cube = "modes = 9\nparameters = { cells = 1, nx = 3, ny = 3, nz = 3 }\n";
  const std::string sprung =
      "masses = [{ on = 'x1', mass = 3e3 }]\nsprings = [{ on = 'x0', coupling = 'distributed', fix "
      "= 'x ry rz', stiffness = { y = 1e10, z = 1e10, rx = 1e9 } }]\n";
  for (const auto& supports : {std::string(), clamped, sprung}) {
    const auto builtin = frequencies_of(part(cube + supports));
    for (const auto* method : {"direct", "multigrid"})
      EXPECT_THAT(
          frequencies_of(part(fmt::format("{}{}solver = {{ backend = 'petsc', method = '{}' }}",
                                          cube, supports, method))),
          each_within(1e-6, builtin))
          << supports << method;
  }
}

TEST(ModalRanks, ARigidMassOnCoupledSpringsMovesAsTheEquationsSay) {
  // The block is all but rigid and weightless; the mass sits 3 m above the springs.
  const auto found = frequencies_of(part(R"(
    modes = 3
    parameters.cells = 1
    masses = [{ on = "z1", mass = 10, offset = [0, 0, 2], inertia = [1, 7, 5] }]
    springs = [{ on = "z0", fix = "y z rx", stiffness = { x = 400, ry = 9000, rz = 2000, x_ry = -1000 } }])",
                                         1e10, 0.3, 1e-6));
  const Eigen::MatrixXd stiffness{{400, -1000}, {-1000, 9000}};
  const Eigen::MatrixXd mass{{10, 30}, {30, 97}};
  const Eigen::VectorXd sway =
      Eigen::GeneralizedSelfAdjointEigenSolver(stiffness, mass).eigenvalues().cwiseSqrt() /
      (2 * pi);
  EXPECT_THAT(found, each_within(1e-4, {sway[0], 20 / (2 * pi), sway[1]}));
}

// The mass bounces on the rod's stiffness, and all but holds its end for the rod's own modes.
TEST(ModalRanks, AMassMillionsOfTimesTheBodysHidesNoMode) {
  for (const auto* method : {"direct", "multigrid"})
    for (const double mass : {1e7, 1e9, 1e12}) {
      const auto found = frequencies_of(part(fmt::format(R"(
        modes = 3
        solver.method = '{}'
        parameters = {{ b = 0.1, c = 0.1, cells = 1, nx = 24, ny = 1, nz = 1 }}
        supports = [{{ on = 'x0', fix = 'x' }}, {{ where = 'x > -1', fix = 'yz' }}]
        masses = [{{ on = 'x1', mass = {:e} }}])",
                                                         method, mass),
                                             200e9, 0));
      EXPECT_THAT(found, each_within(1e-4, {std::sqrt(200e9 * 0.01 / mass) / (2 * pi), 2500, 5000}))
          << method << " " << mass;
    }
}

TEST(Modal, APointThatIsStableSolvesThoughTheNominalLoadBuckles) {
  const StudyFolder folder("inputs.F.range = [0, 4e5]\n" + part(clamped + R"(
    parameters = { b = 0.03, c = 0.02, cells = 1, nx = 16, ny = 1, nz = 1 }
    loads = [{ on = 'x1', force = ['-F', 0, 0] }]
    [outputs]
    f = { quantity = 'frequency', mode = 1 })",
                                                                200e9, 0));
  const auto model = make_model(modal, folder.study);
  EXPECT_NEAR(solve(*model, {{0}})["f"], cantilever_frequency(0.02), 0.02);
  const std::vector<Request> requests{{{0}}, {{2e5}}};
  const auto results = model->run(requests);
  EXPECT_THAT(results[0].notes, testing::Contains(testing::HasSubstr("solved alone")));
  EXPECT_THAT(results[1].failure, testing::HasSubstr("unstable"));
}

TEST(ModalRanks, WeightSoftensAnInvertedPendulum) {
  const auto found = frequencies_of(part(R"(
    modes = 1
    gravity = [0, 0, -10]
    parameters.cells = 1
    masses = [{ on = "z1", mass = 10, offset = [0, 0, 2] }]
    springs = [{ on = "z0", fix = "x y z rx rz", stiffness = { ry = 660 } }])",
                                         1e10, 0.3, 1e-6));
  EXPECT_THAT(found, each_within(1e-4, {std::sqrt((660 - 10 * 10 * 3) / 90.0) / (2 * pi)}));
}

TEST(Modal, AColumnLosesItsFrequencyAtGreenhillsWeightAndBucklesBeyond) {
  const double critical = 7.8373 * 200e9 * 1e-4 / 12 / 8000;
  const auto column = [&](double share) {
    return part(fmt::format("modes = 1\ngravity = [{}, 0, 0]\n", -share * critical) + clamped +
                    "parameters = { b = 0.01, c = 0.01, cells = 1, nx = 12, ny = 1, nz = 1 }",
                200e9, 0);
  };
  // The squared frequency falls almost in a straight line.
  EXPECT_NEAR(std::pow(frequencies_of(column(0.98))[0] / cantilever_frequency(0.01), 2), 0.02,
              1e-3);
  EXPECT_THAT(error_of([&] { frequencies_of(column(1.02)); }), HasSubstr("buckles"));
}

TEST(Modal, PressureStiffensARingAsItTurnsWithTheWall) {
  const std::string ring = R"(
    Point(1) = {0.995, 0, 0};
    l[] = Extrude {0.01, 0, 0} { Point{1}; Layers{1}; };
    s[] = Extrude {0, 0, 0.05} { Curve{l[1]}; Layers{1}; Recombine; };
    Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Surface{s[1]}; Layers{16}; Recombine; })";
  const double critical = 3 * 200e9 * 1e-6 / 12;
  const auto found = frequencies_of(part(fmt::format(R"(
    modes = 1
    supports = [{{ where = "x < 1e-9", fix = "x" }}, {{ where = "y < 1e-9", fix = "y" }}, {{ where = "1", fix = "z" }}]
    loads = [{{ where = "x^2 + y^2 < 0.996^2", pressure = {} }}])",
                                                     3 * critical),
                                         200e9, 0),
                                    ring);
  const double unloaded = 6 / std::sqrt(5) * 0.01 * std::sqrt(200e9 / 12 / 8000) / (2 * pi);
  EXPECT_THAT(found, each_within(5e-3, {unloaded * std::sqrt(1 + 3)}));
}

TEST(Modal, WritesItsShapesForParaView) {
  const StudyFolder block(part("modes = 2\nparameters.cells = 3"));
  const auto path = block.folder.path() / "modes.vtu";
  solve(*make_model(modal, block.study), {.paraview = path});
  EXPECT_THAT(read_file(path),
              AllOf(HasSubstr(R"(NumberOfPoints="125" NumberOfCells="12")"), HasSubstr("mode_2")));
}

TEST(Modal, RefusesABadStudyBeforeSolving) {
  const auto error = [](const std::string& keys) { return error_in(modal, part(keys)); };
  EXPECT_THAT(
      error("supports = [{ on = 'X0', fix = 'xyz' }]"),
      AllOf(HasSubstr("study.toml:4: model.supports[1].on"), HasSubstr("Did you mean 'x0'?")));
  EXPECT_THAT(error("supports = [{ on = 'block', fix = 'x' }]"), HasSubstr("is a physical volume"));
  EXPECT_THAT(error("supports = [{ where = 'z > 100', fix = 'x' }]"), HasSubstr("The body spans"));
  EXPECT_THAT(error("supports = [{ on = 'x0', fix = 'xw' }]"), HasSubstr("'w' is not a motion"));
  EXPECT_THAT(error("suports = []"), HasSubstr("Did you mean 'supports'?"));
  EXPECT_THAT(error("modes = 2\n[outputs]\nf = { quantity = 'frequency', mode = 3 }"),
              HasSubstr("Raise model.modes"));
  EXPECT_THAT(error("modes = 400\nparameters.cells = 1"), HasSubstr("only 369 elastic modes"));
  EXPECT_THAT(error("springs = [{ on = 'x0', stiffness = { x = 1, ry = 1, x_ry = 2 } }]"),
              HasSubstr("negative energy"));
  EXPECT_THAT(error("masses = [{ where = 'x + y + z < 1e-9', mass = 1, offset = [1, 0, 0] }]"),
              HasSubstr("Attach it to a surface"));
  EXPECT_THAT(error("gravity = [0, 0, -9.81]"), HasSubstr("unrestrained"));
  EXPECT_THAT(error_in(modal, part("", 200e9, 0.5)),
              HasSubstr("poisson_ratio: is 0.5. Make it above -1 and below 0.5"));
}

TEST(Modal, SolvesMeshesFromOtherProgramsAtTheirRightSize) {
  const auto folder = source_path("../shared/data/meshes");
  if (!std::filesystem::exists(folder))
    GTEST_SKIP() << folder << " holds files that are not ours to ship.";
  const auto volume_of = [&](const std::string& name) {
    auto study = part("[outputs]\nmass.quantity = 'mass'", 200e9, 0.3, 1);
    const auto solved = solve_text(modal, study.replace(study.find("part.geo"), 8, folder / name));
    EXPECT_EQ(solved.figures.at("rigid_modes"), 6) << name;
    EXPECT_GT(solved.lists.at("frequencies")[0], 1e-3 * solved.lists.at("frequencies")[5]) << name;
    return solved["mass"];
  };
  for (const auto* cells : {"tet", "hex", "prism"})
    EXPECT_NEAR(volume_of(fmt::format("palace_cylinder_{}.msh", cells)) / (pi * 2.74 * 2.74 * 5.48),
                1, 2e-3);
  EXPECT_NEAR(volume_of("skfem_quadratic_sphere_tet.msh") / (pi / 6), 1, 2e-3);
  EXPECT_GT(volume_of("skfem_beams.msh"), 0);
  EXPECT_GT(volume_of("polyfem_sphere_P2.msh"), 0);
  // The volumes that OpenCASCADE gives for the CAD itself.
  EXPECT_NEAR(volume_of("ccxex_Welle.step") / 8.9535e-05, 1, 2e-3);
  EXPECT_NEAR(volume_of("ccxex_part.step") / 0.00036094, 1, 2e-3);
}

// The block's cells are over 1e11 times as stiff as the spring.
TEST(Modal, RoundOffDoesNotStiffenASoftSpringUnderAStiffBody) {
  const auto solved = solve_text(fem::make_modal_model, part(R"(
    parameters = { a = 1, b = 1, c = 1, cells = 1, nx = 8, ny = 8, nz = 8 }
    order = 1
    solver.method = "direct"
    springs = [{ on = "x0", stiffness = { x = 0.1 }, fix = "y z rx ry rz" }]
    [outputs]
    f1 = { quantity = "frequency", mode = 1 })"));
  EXPECT_NEAR(solved["f1"] * 2 * pi / std::sqrt(0.1 / 8000), 1, 1e-5);
}

}  // namespace
}  // namespace fieldcast::test
