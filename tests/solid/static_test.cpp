#include "core/files.hpp"
#include "core/random.hpp"
#include "fem/algebra/petsc.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

constexpr auto statics = fem::make_static_model;

const std::string on_three_walls = R"(
  supports = [{ where = "x < 1e-9", fix = "x" }, { where = "y < 1e-9", fix = "y" }, { where = "z < 1e-9", fix = "z" }]
)";

TEST(StaticRanks, PetscAgreesWithTheBuiltInSolvers) {
  const auto with = [](const std::string& solver) {
    return solve_text(statics, part(fmt::format("solver = {{ {} }}\n{}", solver, clamped) + R"(
    mesh_size = 0.25
    gravity = [0, 3, -9]
    [outputs]
    sag = { quantity = "displacement" })"))
        .outputs;
  };
  const auto builtin = with("");
  EXPECT_THAT(with("backend = 'petsc', method = 'direct'"), each_within(1e-7, builtin));
  EXPECT_THAT(with("backend = 'petsc', method = 'multigrid'"), each_within(1e-7, builtin));
}

class EachCell : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(StaticRanks, EachCell, testing::Range(0, 4));

TEST_P(EachCell, UniformStressAndThermalStrainAreExact) {
  const auto block = solve_text(
      statics,
      part(fmt::format("parameters = {{ a = 2, cells = {} }}", GetParam()) + on_three_walls + R"(
    mesh_size = 0.5
    temperature = 50
    loads = [{ on = "x1", force = [4e6, 0, 0] }, { on = "z1", pressure = 1e6 }]
    [outputs]
    stretch = { quantity = "displacement_x", at = [2, 0.3, 0.7] }
    xx = { quantity = "stress_xx", at = [0.4, 0.3, 0.7] }
    zz = { quantity = "stress_zz" }
    mises = { quantity = "von_mises" }
    pull = { quantity = "reaction_x", on = "x0" }
    lift = { quantity = "reaction_z" }
    mass = { quantity = "mass" })"));
  EXPECT_THAT(block.outputs, each_within(1e-6, {2 * (4.3e6 / 200e9 + 5e-4), 4e6, -1e6,
                                                std::sqrt(21) * 1e6, -4e6, 2e6, 16000}));
}

TEST(Static, ThinDistortedHexahedraPassThePatchTest) {
  const auto plate = solve_text(statics, part(on_three_walls + R"(
    loads = [{ where = "x > 1 - 1e-9", pressure = -1e6 }]
    [outputs]
    xx = { quantity = "stress_xx", at = [0.4, 0.3, 0.01] }
    mises = { quantity = "von_mises" })"),
                                R"(
    SetFactory("OpenCASCADE");
    Rectangle(1) = {0, 0, 0, 1, 1};
    Disk(2) = {0.45, 0.55, 0, 0.25};
    BooleanFragments{ Surface{1, 2}; Delete; }{}
    Mesh.MeshSizeMax = 0.3; Mesh.MeshSizeMin = 0.2; Recombine Surface{:};
    Extrude {0, 0, 0.01} { Surface{:}; Layers{1}; Recombine; })");
  EXPECT_THAT(plate.outputs, each_within(1e-7, {1e6, 1e6}));
}

/// Between sliding walls, the temperature cos πx cos πy cos πz gives u = c ∇T.
double manufactured_order(int cells, int order) {
  std::string outputs = "[outputs]\n";
  std::vector<double> exact;
  RandomStream stream(1, "probes");
  for (int i = 0; i < 200; ++i) {
    const std::array at{stream.uniform(), stream.uniform(), stream.uniform()};
    outputs += fmt::format("u{} = {{ quantity = 'displacement_x', at = [{}, {}, {}] }}\n", i, at[0],
                           at[1], at[2]);
    exact.push_back(1e-5 * 1.3 / 0.7 / (3 * pi) * std::sin(pi * at[0]) * std::cos(pi * at[1]) *
                    std::cos(pi * at[2]));
  }
  const int n = 8 / order;
  const StudyFolder cube(part(fmt::format("order = {0}\nparameters = {{ cells = "
                                          "{1}, nx = {2}, ny = {2}, nz = {2} }}\n",
                                          order, cells, n) +
                              "temperature = 'cos(pi * x) * cos(pi * y) * cos(pi * z)'" +
                              sliding_walls + outputs));
  const auto error_and_size = [&](int level) {
    const auto solved = solve(statics, cube.study, {.mesh = level});
    double squares = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
      squares += std::pow(solved.outputs[i] - exact[i], 2);
    return std::pair(std::sqrt(squares), solved.cell_size);
  };
  const auto coarse = error_and_size(0);
  const auto fine = error_and_size(1);
  return std::log(coarse.first / fine.first) / std::log(coarse.second / fine.second);
}

TEST(Static, AManufacturedSolutionConvergesAtTheTheoreticalOrder) {
  for (const int cells : {4, 1, 2})
    for (const int order : {1, 2}) {
      const double observed = manufactured_order(cells, order);
      RecordProperty(fmt::format("cells_{}_order_{}", cells, order),
                     fmt::format("{:.2f}", observed));
      EXPECT_NEAR(observed, order + 1, 0.3) << "cells " << cells << ", order " << order;
    }
}

TEST(StaticRanks, Le10) {
  const auto plate = solve_example(statics, "le10");
  EXPECT_NEAR(plate["stress"], -5.38e6, 0.02 * 5.38e6);
  EXPECT_NEAR(plate["reaction"] / (1e6 * pi / 4 * (3.25 * 2.75 - 2)), 1, 1e-5);
}

TEST(StaticRanks, ACantileverCarriesItsOwnWeightAndAnAttachedOne) {
  for (const auto* method : {"solver.method = 'direct'", "solver.method = 'multigrid'"}) {
    const auto beam = solve_text(statics, part(clamped + method + R"(
      parameters = { a = 1, b = 0.02, c = 0.02, cells = 1, nx = 24, ny = 1, nz = 1 }
      gravity = [0, 0, -10]
      masses = [{ on = "x1", mass = 2, offset = [0.5, 0, 0] }]
      [outputs]
      sag = { quantity = "displacement_z", at = [1, 0.01, 0.01] }
      top = { quantity = "stress_xx", at = [0.5, 0.01, 0.02] }
      lift = { quantity = "reaction_z", on = "x0" }
      moment = { quantity = "reaction_moment_y", on = "x0", about = [0, 0, 0.01] })",
                                               200e9, 0));
    const double inertia = std::pow(0.02, 4) / 12;
    const double sag = (32.0 / 8 + 20.0 / 3 + 10.0 / 2) / (200e9 * inertia);
    EXPECT_THAT(beam.outputs, each_within(2e-3, {-sag, (32.0 / 8 + 20) * 0.01 / inertia, 52, -46}));
  }
}

const std::string two_boxes = R"(SetFactory("OpenCASCADE");
  Box(1) = {0, 0, 0, 1, 1, 1}; Box(2) = {1, 0, 0, 1, 1, 1}; Mesh.MeshSizeMin = 0.5;
  Physical Volume("left") = 1; Physical Volume("right") = 2;
)";

TEST(StaticRanks, StressJumpsBetweenMaterials) {
  const auto pair = solve_text(statics, R"([model]
    geometry = "part.geo"
    temperature = 100
    materials = [{ region = "right", youngs_modulus = 3e9, poisson_ratio = 0, thermal_expansion = 1e-5 },
                 { youngs_modulus = 1e9, poisson_ratio = 0, thermal_expansion = 1e-5 }]
    supports = [{ where = "x < 1e-9", fix = "x" }, { where = "1", fix = "yz" }]
    [outputs]
    left = { quantity = "stress_yy", at = [0.999, 0.5, 0.5] }
    right = { quantity = "stress_yy", at = [1.001, 0.5, 0.5] })",
                               two_boxes + "Coherence;");
  EXPECT_THAT(pair.outputs, each_within(1e-6, {-1e6, -3e6}));
}

TEST(Static, NamesTheMotionThatIsLeftFree) {
  const auto error = [](const std::string& supports) {
    return error_in(statics, part("supports = [" + supports + "]"));
  };
  EXPECT_THAT(error(""), HasSubstr("free to slide along x, y, z and turn about x, y, z"));
  EXPECT_THAT(error("{ on = 'z0', fix = 'z' }"),
              HasSubstr("free to slide along x, y and turn about z."));
  EXPECT_THAT(error("{ where = 'x + z < 1e-9', fix = 'xyz' }"), HasSubstr("free to turn about y."));
  EXPECT_THAT(
      error("{ where = 'z < 1e-9 && abs(x - y) < 1e-9 && abs(x - 0.5) > 0.49', fix = 'xyz' }"),
      HasSubstr("0.707, 0)"));
}

TEST(Static, NamesUnconnectedPartsAndMisplacedProbes) {
  EXPECT_THAT(error_in(statics, part("supports = [{ where = 'x < 1e-9', fix = 'xyz' }]"),
                       two_boxes + "Translate {0.1, 0, 0} { Volume{2}; }"),
              HasSubstr("2 unconnected parts"));
  EXPECT_THAT(
      error_in(statics,
               part(clamped + "[outputs]\nu = { quantity = 'displacement', at = [500, 0, 0] }")),
      AllOf(HasSubstr("outputs.u.at"), HasSubstr("499 outside the body")));
  EXPECT_THAT(error_in(statics, part(clamped + "loads = [{ on = 'x1', presure = 1 }]")),
              HasSubstr("Did you mean 'pressure'?"));
}

TEST(Static, OptionsThatLeaveTheSolveUnconvergedAreRefused) {
  for (const auto* option : {"-outer_ksp_rtol 0.5", "-outer_ksp_type preonly"}) {
    const auto study =
        part(clamped + fmt::format("gravity = [0, 0, -10]\nmesh_size = 0.3\n"
                                   "solver = {{ method = 'multigrid', petsc_options = '{}' }}",
                                   option));
    EXPECT_THAT(error_of([&] { solve_text(fem::make_static_model, study); }),
                testing::HasSubstr("petsc_options stop the solver"))
        << option;
    fem::check(PetscOptionsClear(nullptr));
  }
}

TEST(Static, AGeometryThatIsEditedInMidCampaignGivesNoResult) {
  const StudyFolder folder("inputs.b.range = [0.5, 2]\n" +
                           part(clamped + "parameters = { cells = 1, b = 'b' }"));
  const auto model = make_model(fem::make_static_model, folder.study);
  const std::vector<Request> requests{{{0.7}}};
  const auto script = read_file(folder.folder.path() / "part.geo");
  folder.folder.write("part.geo", script);
  EXPECT_TRUE(model->run(requests)[0].ok());
  folder.folder.write("part.geo", script + "not finished");
  const std::vector<Request> another_shape{{{0.8}}};
  EXPECT_THROW(static_cast<void>(model->run(another_shape)), std::logic_error);
}

}  // namespace
}  // namespace fieldcast::test
