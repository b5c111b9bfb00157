#include "fem/solid/system.hpp"
#include "tests/solid/examples.hpp"
#include "tests/solid/pieces.hpp"

namespace fieldcast::test {
namespace {

const std::string regular_quadrilaterals = "free = 0, triangles = 0";
const std::vector<std::string> shell_meshes = {regular_quadrilaterals, "free = 1, triangles = 0",
                                               "free = 1, triangles = 1"};

Solved shell_case(const std::string& name, const std::string& mesh, StudyEdits edits = {},
                  int mesh_level = 0) {
  edits.emplace_back(regular_quadrilaterals, mesh);
  return solve_edited("verification/shells/" + name, edits, mesh_level);
}

/// Checks a benchmark on each kind of mesh, and its bands against a mesh that is 2.25 times as
/// fine. `free_edits` apply to the free mesh of quadrilaterals alone.
void expect_benchmark(const std::string& name, double tolerance,
                      const std::vector<double>& expected, const StudyEdits& edits = {},
                      const StudyEdits& free_edits = {}) {
  const auto fine = shell_case(name, regular_quadrilaterals, edits, 2);
  for (const auto& mesh : shell_meshes) {
    SCOPED_TRACE(mesh);
    auto own = edits;
    if (mesh == shell_meshes[1]) own.insert(own.end(), free_edits.begin(), free_edits.end());
    const auto solved = shell_case(name, mesh, own);
    EXPECT_THAT(solved.outputs, each_within(tolerance, expected));
    expect_bands_hold(solved, fine.outputs);
  }
}

TEST(ShellBenchmarkRanks, ScordelisLoRoof) { expect_benchmark("scordelis-lo", 0.01, {-0.3024}); }

// The reference has no shear deformation, which under a point force grows without bound as the
// cells shrink. Finer meshes therefore exceed it by over 1%. The result depends on the cell at the
// force, so the free quadrilaterals are kept as Gmsh 4.8 makes them.
TEST(ShellBenchmark, PinchedCylinder) {
  expect_benchmark("pinched-cylinder", 0.01, {-1.82488e-5}, {},
                   {{"cylinder.geo", "../../../tests/solid/pinched-cylinder.msh"},
                    {"parameters", "# parameters"}});
}

TEST(ShellBenchmark, HemisphereWithAHole) { expect_benchmark("hemisphere", 0.01, {0.094}); }

TEST(ShellBenchmark, TwistedBeam) {
  expect_benchmark("twisted-beam", 0.01, {5.424e-3});
  expect_benchmark("twisted-beam", 0.01, {1.754e-3},
                   {{"[0, 0, 1]", "[0, 1, 0]"}, {"displacement_z", "displacement_y"}});
}

TEST(ShellBenchmark, RaaschHook) { expect_benchmark("hook", 0.01, {5.022}); }

TEST(ShellBenchmark, NafemsLe2) { expect_benchmark("le2", 0.02, {60e6}); }

TEST(ShellBenchmark, NafemsLe3) { expect_benchmark("le3", 0.01, {0.185}); }

// The published -108 MPa is Vlasov's value for a rigid cross-section, and shells converge to 2.8%
// more. This reference is from 40 x 16 S8R shells in CalculiX 2.20.
TEST(ShellBenchmark, NafemsLe5) { expect_benchmark("le5", 0.02, {-110.9e6}); }

TEST(ShellBenchmarkRanks, NafemsR0031Laminate) {
  expect_benchmark("r0031-1", 0.01, {-1.06, 684, 4.1});
}

// The published 4.233 and 7.416 Hz are 1.0% and 0.8% above the converged values of thin-plate
// theory, which are used here.
TEST(ShellBenchmarkRanks, NafemsFv12) {
  std::vector<double> expected = {13.468, 19.596, 24.270, 34.801, 34.801, 61.093};
  for (double& value : expected) value *= 0.05 * std::sqrt(200e9 / 12 / 0.91 / 8000) / (200 * pi);
  expect_benchmark("fv12", 0.01, expected);
}

TEST(ShellBenchmark, NafemsFv16) {
  expect_benchmark("fv16", 0.01, {0.421, 1.029, 2.582, 3.306, 3.753, 6.555});
}

TEST(ShellBenchmark, NafemsFv22) {
  expect_benchmark("fv22", 0.01, {133.95, 201.41, 265.81, 283.68, 334.45});
}

const double plate_buckling_load = 4 * pi * pi * 200e9 * std::pow(0.05, 3) / 12 / 0.91 / 100;

TEST(ShellBuckling, ASquarePlate) {
  expect_benchmark("plate-buckling", 0.01, {plate_buckling_load});
  EXPECT_NEAR(solve_example(fem::make_buckling_model, "shells/plate-buckling")["load"] /
                  plate_buckling_load,
              1, 0.005);
}

TEST(ShellBuckling, APlatesSquaredFrequencyVanishesAtThatLoad) {
  for (const auto& mesh : shell_meshes) {
    const auto squared = [&](double share) {
      const StudyEdits modal = {{"\"buckling\"", "'modal'"},
                                {"load_factor", "frequency"},
                                {"[-1,", fmt::format("[{},", -share * plate_buckling_load)}};
      return std::pow(shell_case("plate-buckling", mesh, modal)["load"], 2);
    };
    const double high = squared(0.99);
    EXPECT_NEAR(0.99 + 0.01 * high / (squared(0.98) - high), 1, 0.01) << mesh;
  }
}

// Flügge's stress for one half-wave along the cylinder and four waves around it. It is 10% below
// the classical stress, which assumes short waves.
TEST(ShellBuckling, ALongCylinder) {
  const double nu = 0.3;
  const double l = std::pow(pi * 100 / 800, 2);
  const double n = 4 * 4;
  const double bending = std::pow(l + n, 4) -
                         2 * (nu * l * l * l + 3 * l * l * n + (4 - nu) * l * n * n + n * n * n) +
                         2 * (2 - nu) * l * n + n * n;
  const double exact =
      30e6 * (l * l + bending / (12 * 400 * 400) / (1 - nu * nu)) / (l * (l + n) * (l + n) + l * n);
  expect_benchmark("cylinder-buckling", 0.01, {exact});
}

TEST(ShellBuckling, ACylinderOfOneClassicalHalfWave) {
  const double classical = 30e6 * 0.25 / (100 * std::sqrt(3 * 0.91));
  const double half_wave = pi * std::sqrt(100 * 0.25) / std::pow(12 * 0.91, 0.25);
  const StudyEdits shorter = {{"length = 400, along = 12, around = 12",
                               fmt::format("length = {}, along = 3, around = 60", half_wave / 2)}};
  expect_benchmark("cylinder-buckling", 0.01, {classical}, shorter);
}

/// A steel study of one of the benchmarks' geometries.
Solved shell_study(const std::string& geometry, const std::string& keys) {
  return solve_banded(
      fmt::format("[model]\ngeometry = '{}'\n"
                  "materials = [{{ youngs_modulus = 200e9, poisson_ratio = 0.3 }}]\n{}",
                  (source_path("examples/verification/shells") / geometry).string(), keys));
}

constexpr double shell_plane_modulus = 200e9 / 0.91;
constexpr double shell_shear_modulus = 5. / 6 * 200e9 / 2.6;

// Navier's solution for a quarter of a simply supported unit square, with shear deformation.
TEST(ShellLocking, AThickOrThinPlate) {
  for (const auto& mesh : shell_meshes) {
    for (const double t : {1e-1, 1e-2, 1e-3, 1e-4}) {
      SCOPED_TRACE(fmt::format("{}, thickness {}", mesh, t));
      const auto plate = shell_study("plate.geo", fmt::format(R"toml(
        parameters = {{ a = 0.5, b = 0.5, {} }}
        shells = [{{ thickness = {} }}]
        supports = [{{ on = "x0", fix = "x ry rz" }}, {{ on = "y0", fix = "y rx rz" }},
                    {{ on = "x1", fix = "z rx" }}, {{ on = "y1", fix = "z ry" }}]
        loads = [{{ on = "shell", pressure = "1e-3 * cos(pi * x) * cos(pi * y)" }}]
        [outputs]
        sag = {{ quantity = "displacement_z", at = [0, 0, 0] }}
        stress = {{ quantity = "stress_xx", at = [0, 0, 0], face = "bottom" }})toml",
                                                              mesh, t));
      const double k2 = 2 * pi * pi;
      const double sag = -1e-3 * (12 / (shell_plane_modulus * t * t * t * k2 * k2) +
                                  1 / (shell_shear_modulus * t * k2));
      const double stress = 1e-3 * 1.3 / (2 * k2) * 6 / (t * t);
      EXPECT_NEAR(plate["sag"] / sag, 1, 0.01);
      EXPECT_NEAR(plate["stress"] / stress, 1, 0.02);
      expect_bands_hold(plate, {sag, stress});
    }
  }
}

// An endless cylinder of unit radius under the pressure cos(2 theta) bends almost without
// stretching. The terms of its exact sag are those of the moment, the shear force and the hoop
// force.
TEST(ShellLocking, AThickOrThinCylinder) {
  for (const auto& mesh : shell_meshes) {
    for (const double t : {1e-1, 1e-2, 1e-3, 1e-4}) {
      SCOPED_TRACE(fmt::format("{}, thickness {}", mesh, t));
      const auto ring = shell_study("cylinder.geo", fmt::format(R"toml(
        parameters = {{ length = 0.4, along = 4, around = 16, {} }}
        shells = [{{ thickness = {} }}]
        supports = [{{ on = ["x0", "x1"], fix = "x ry rz" }},
                    {{ on = "from", fix = "y rx rz" }}, {{ on = "to", fix = "z rx ry" }}]
        loads = [{{ on = "shell", pressure = "1e-3 * (z^2 - y^2)" }}]
        [outputs]
        sag = {{ quantity = "displacement_z", at = [0.2, 0, 1] }}
        stress = {{ quantity = "stress_yy", at = [0.2, 0, 1], face = "bottom" }})toml",
                                                                mesh, t));
      const double sag = -1e-3 / 9 *
                         (12 / (shell_plane_modulus * t * t * t) + 4 / (shell_shear_modulus * t) +
                          1 / (shell_plane_modulus * t));
      const double stress = 1e-3 / 3 * (6 / (t * t) + 1 / t);
      if (t == 1e-4 && mesh == "free = 1, triangles = 0") {
        // Distorted quadrilaterals are 3.4% too stiff here, which their band must show.
        EXPECT_NEAR(ring["sag"], sag, ring.errors[0].half_width);
        continue;
      }
      EXPECT_NEAR(ring["sag"] / sag, 1, 0.01);
      EXPECT_NEAR(ring["stress"] / stress, 1, 0.02);
      expect_bands_hold(ring, {sag, stress});
    }
  }
}

// A quarter of an endless cylinder is a curved cantilever, whose tip moves by pi P R^3 / (4 D).
TEST(ShellLocking, LinearCellsOnAFreeMeshShowItInTheirBands) {
  for (const int triangles : {0, 1}) {
    for (const double t : {1e-2, 1e-3, 3e-4}) {
      SCOPED_TRACE(fmt::format("triangles {}, thickness {}", triangles, t));
      const auto arc = shell_study("cylinder.geo", fmt::format(R"toml(order = 1
        parameters = {{ length = 0.5, along = 4, around = 12, free = 1, triangles = {} }}
        shells = [{{ thickness = {} }}]
        supports = [{{ on = "to", fix = "all" }}, {{ on = ["x0", "x1"], fix = "x ry rz" }}]
        loads = [{{ on = "from", force = [0, 0, 0.5e-3] }}]
        [outputs]
        tip = {{ quantity = "displacement_z", at = [0.25, 0, 1] }})toml",
                                                               triangles, t));
      EXPECT_NEAR(arc["tip"], 3e-3 * pi / (shell_plane_modulus * t * t * t),
                  arc.errors[0].half_width);
    }
  }
}

/// MacNeal and Harder's patch of five distorted quadrilaterals, or ten triangles.
const std::string shell_patch_geo = R"(
  DefineConstant[triangles = 0];
  x[] = {0, 0.24, 0.24, 0, 0.04, 0.18, 0.16, 0.08};
  y[] = {0, 0, 0.12, 0.12, 0.02, 0.03, 0.08, 0.08};
  For i In {1 : 8}
    Point(i) = {x[i - 1], y[i - 1], 0};
  EndFor
  For i In {1 : 4}
    Line(i) = {i, i % 4 + 1}; Line(4 + i) = {4 + i, i % 4 + 5}; Line(8 + i) = {i, 4 + i};
  EndFor
  For i In {1 : 4}
    Curve Loop(i) = {i, i % 4 + 9, -(4 + i), -(8 + i)}; Plane Surface(i) = {i};
  EndFor
  Curve Loop(5) = {5 : 8}; Plane Surface(5) = {5};
  Transfinite Curve{:} = 2; Transfinite Surface{:};
  If (!triangles)
    Recombine Surface{:};
  EndIf
  Physical Surface("patch") = {1 : 5}; Physical Point("origin") = {1}; Physical Point("next") = {2};
  Physical Curve("y0") = {1}; Physical Curve("x1") = {2};
  Physical Curve("y1") = {3}; Physical Curve("x0") = {4};
)";

/// Checks that the loads give each kind of cell the uniform stresses xx, yy, xy = 3, 2, 1 MPa in
/// its top face, and an inner node the displacement `expected`.
void expect_patch(int order, const std::string& loads, const std::string& displacement,
                  double expected) {
  for (const int triangles : {0, 1}) {
    SCOPED_TRACE(fmt::format("order {}, triangles {}", order, triangles));
    auto keys = fmt::format(R"(
        order = {}
        parameters.triangles = {}
        shells = [{{ thickness = 0.001 }}]
        supports = [{{ on = "origin", fix = "x y z rx ry" }}, {{ on = "next", fix = "y" }}]
        loads = [{}]
        [outputs]
        node = {{ quantity = "{}", at = [0.16, 0.08, 0] }}
        )",
                            order, triangles, loads, displacement);
    std::vector<double> exact = {expected};
    for (const auto* at : {"0.11, 0.05", "0.01, 0.1", "0.24, 0.12"}) {
      for (const auto& [name, value] : {std::pair{"xx", 3e6}, {"yy", 2e6}, {"xy", 1e6}}) {
        keys += fmt::format("s{} = {{ quantity = 'stress_{}', at = [{}, 0], face = 'top' }}\n",
                            exact.size(), name, at);
        exact.push_back(value);
      }
    }
    EXPECT_THAT(solve_text(fem::make_static_model, part(keys), shell_patch_geo).outputs,
                each_within(1e-6, exact));
  }
}

constexpr double patch_xx = (3e6 - 0.3 * 2e6) / 200e9;
constexpr double patch_yy = (2e6 - 0.3 * 3e6) / 200e9;
constexpr double patch_xy = 1e6 * 2.6 / 200e9;

TEST(ShellPatchRanks, UniformMembraneForces) {
  for (const int order : {1, 2})
    expect_patch(order, R"({ on = "x1", force_per_length = [3e3, 1e3, 0] },
                  { on = "x0", force_per_length = [-3e3, -1e3, 0] },
                  { on = "y1", force_per_length = [1e3, 2e3, 0] },
                  { on = "y0", force_per_length = [-1e3, -2e3, 0] })",
                 "displacement_x", patch_xx * 0.16 + patch_xy * 0.08);
}

// A twisting moment on a whole edge would act as a couple of forces, so each node gets its share.
TEST(ShellPatchRanks, UniformMoments) {
  const std::vector<std::array<double, 2>> corners = {{0, 0}, {0.24, 0}, {0.24, 0.12}, {0, 0.12}};
  const std::vector<std::array<double, 2>> moments = {
      {0.08, -0.04}, {-0.02, 0.06}, {-0.08, 0.04}, {0.02, -0.06}};
  for (const auto& shares : {std::vector{0.5, 0.5}, {1. / 6, 2. / 3, 1. / 6}}) {
    const int order = static_cast<int>(shares.size()) - 1;
    std::string loads;
    for (int edge = 0; edge < 4; ++edge) {
      for (int node = 0; node <= order; ++node) {
        const auto at = [&](int axis) {
          return std::lerp(corners[edge][axis], corners[(edge + 1) % 4][axis], 1. * node / order);
        };
        loads += fmt::format(
            "{{ where = 'abs(x - {}) + abs(y - {}) < 1e-6', moment = [{}, {}, 0] }},", at(0), at(1),
            shares[node] * moments[edge][0], shares[node] * moments[edge][1]);
      }
    }
    expect_patch(
        order, loads, "displacement_z",
        -(patch_xx * 0.16 * 0.16 + patch_yy * 0.08 * 0.08 + patch_xy * 0.16 * 0.08) / 0.001);
  }
}

TEST(ShellModes, ARoundedFactorGivesTheSameFrequenciesHoweverThinTheWall) {
  // On the thinner wall, two exact factorisations differ by about 1e-6 through round-off.
  for (const auto& [thickness, tolerance] : {std::pair{1e-2, 1e-7}, {1e-4, 1e-5}}) {
    const StudyFolder files(
        part(fmt::format(
            "shells = [{{ thickness = {} }}]\nsupports = [{{ on = 'px0', fix = 'all' }}]",
            thickness)),
        piece::plate("p", {0, 0, 0}, {1, 0.2, 0.3}, {0, 1, 0.1}, 10, 10));
    const fem::Structure structure(files.study, fem::Structure::Time::absent);
    const fem::Solid solid(structure, {}, MPI_COMM_SELF);
    fem::System rounded(solid, {.most_exact = 0});
    const Eigen::ArrayXd exact = fem::System(solid, {}).modes(6, {}).eigenvalues;
    EXPECT_LT((rounded.modes(6, {}).eigenvalues.array() / exact - 1).abs().maxCoeff(), tolerance);
    EXPECT_TRUE(rounded.solver().rounded());
  }
}

// The beams stay all but straight, so the plate is clamped, and sags by 0.00126 p a⁴ / D.
TEST(ShellErrors, ALinearCellBetweenStiffBeamsHidesNoSag) {
  const StudyFolder files(part(R"(
    order = 1
    shells = [{ on = "p", thickness = 0.002 }]
    beams = [{ on = ["px0", "px1", "py0", "py1"], section = { type = "circle", diameter = 0.1 } }]
    supports = [{ on = "px0", fix = "all" }]
    loads = [{ on = "p", pressure = 100 }]
    [outputs]
    sag = { quantity = "displacement" })",
                               200e9, 0),
                          piece::plate("p", {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, 1, 1));
  const auto solved =
      solve(*make_model(fem::make_static_model, files.study), {.estimate_errors = true});
  EXPECT_NEAR(solved["sag"], 0.00126 * 100 / (200e9 * 8e-9 / 12), solved.errors[0].half_width);
  EXPECT_FALSE(solved.errors[0].ok());
}

}  // namespace
}  // namespace fieldcast::test
