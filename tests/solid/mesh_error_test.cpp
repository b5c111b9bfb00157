#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

struct Estimated {
  double value = 0;
  Band band;
};

struct EstimatedOutputs : std::map<std::string, Estimated> {
  std::int64_t unknowns = 0;
};

EstimatedOutputs estimate(ModelMaker make, const std::string& study,
                          const std::string& geometry = block_geo) {
  const StudyFolder folder(study, geometry);
  const auto model = make_model(make, folder.study);
  const auto result =
      model->solve({.inputs = nominal_values(folder.study.inputs), .estimate_errors = true});
  EstimatedOutputs named;
  named.unknowns = result.unknowns;
  for (const auto& output : model->outputs()) {
    const auto i = named.size();
    named[output.name] = {result.outputs.at(i), result.errors.at(i)};
  }
  return named;
}

/// The band holds the exact value, and is no wider than a `share` of it.
void expect_holds(const Estimated& output, double exact, double share) {
  EXPECT_FALSE(output.band.singular);
  EXPECT_NEAR(output.value, exact, output.band.half_width);
  EXPECT_LT(output.band.half_width, share * std::abs(exact));
}

const std::string mirrors = R"(
  supports = [{ where = "x <= 0", fix = "x" }, { where = "y <= 0", fix = "y" }, { where = "z <= 0", fix = "z" }]
)";

const std::string free_box = R"(
  SetFactory("OpenCASCADE");
  DefineConstant[a = 1, b = 1, c = 1];
  Box(1) = {0, 0, 0, a, b, c};
)";

/// A quarter of a tube with radii of 30 and 50 mm, in tetrahedra (0), hexahedra (1) or prisms (2).
const std::string quarter_tube = R"(
  DefineConstant[cells = 0];
  Point(1) = {0.03, 0, 0}; Point(2) = {0.05, 0, 0}; Line(1) = {1, 2};
  Transfinite Curve{1} = 7;
  If (cells == 1)
    s[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{1}; Layers{12}; Recombine; };
  Else
    s[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Curve{1}; Layers{12}; };
  EndIf
  If (cells == 0)
    Extrude {0, 0, 0.008} { Surface{s[1]}; Layers{2}; }
  Else
    Extrude {0, 0, 0.008} { Surface{s[1]}; Layers{2}; Recombine; }
  EndIf
)";

/// Lamé's tube in plane strain, under an inner pressure of 1 bar.
void expect_lame(int cells, double poisson) {
  SCOPED_TRACE(fmt::format("cells {}, ratio {}", cells, poisson));
  const auto outputs = estimate(fem::make_static_model,
                                part(fmt::format(R"(
    parameters = {{ cells = {} }}
    supports = [{{ where = "x <= 1e-9", fix = "x" }}, {{ where = "y <= 0", fix = "y" }}, {{ where = "z <= 0 || z >= 0.008", fix = "z" }}]
    loads = [{{ where = "x^2 + y^2 <= 0.03^2", pressure = 1e5 }}]
    [outputs]
    bore = {{ quantity = "displacement_x", at = [0.03, 0, 0.004] }}
    hoop = {{ quantity = "stress_yy", at = [0.04, 0, 0.004] }}
    peak = {{ quantity = "stress_yy" }}
  )",
                                                 cells),
                                     3e6, poisson),
                                quarter_tube);
  const double mean = 1e5 * 9 / 16;
  expect_holds(outputs.at("bore"), 0.03 * mean / 3e6 * (1 + poisson) * (1 - 2 * poisson + 25.0 / 9),
               0.02);
  expect_holds(outputs.at("hoop"), mean * (1 + 25.0 / 16), 0.08);
  expect_holds(outputs.at("peak"), mean * (1 + 25.0 / 9), 0.12);
  EXPECT_NEAR(outputs.at("peak").value / (mean * (1 + 25.0 / 9)), 1, 0.025);
}

TEST(MeshError, BandsHoldLamesTubeOnAnyRanks) {
  for (const int cells : {0, 1, 2}) expect_lame(cells, 0.3);
}

TEST(MeshError, RubberDoesNotLock) {
  for (const int cells : {0, 1, 2})
    for (const double poisson : {0.499, 0.499999}) expect_lame(cells, poisson);
}

std::string sheet(const std::string& keys) {
  return part(keys + R"(
    parameters = { a = 0.4, b = 0.07, c = 0.0015 }
    supports = [{ where = "x <= 0", fix = "xyz" }]
    modes = 2
    [outputs]
    f1 = { quantity = "frequency", mode = 1 }
    f2 = { quantity = "frequency", mode = 2 }
  )",
              200e9, 0);
}

TEST(MeshError, ASheetOnAFixedMeshStatesHowStiffItIs) {
  const double exact = cantilever_frequency(0.0015) / 0.16;
  const auto coarse = estimate(fem::make_modal_model, sheet("mesh_size = 0.07"), free_box);
  expect_holds(coarse.at("f1"), exact, 0.3);
  expect_holds(coarse.at("f2"), exact * 22.0345 / 3.51602, 0.6);
  EXPECT_FALSE(coarse.at("f2").band.ok());

  const auto linear =
      estimate(fem::make_modal_model, sheet("mesh_size = 0.01\norder = 1"), free_box);
  EXPECT_GT(linear.at("f1").value, 2 * exact);
  EXPECT_NEAR(linear.at("f1").value, exact, linear.at("f1").band.half_width);
}

TEST(MeshError, ASheetWithNoMeshSizeIsRefinedAlikeOnAnyRanks) {
  const double exact = cantilever_frequency(0.0015) / 0.16;
  const auto outputs = estimate(fem::make_modal_model, sheet(""), free_box);
  expect_holds(outputs.at("f1"), exact, 0.02);
  expect_holds(outputs.at("f2"), exact * 22.0345 / 3.51602, 0.02);
}

// Howland (1930): beside a hole a fifth as wide as its strip, the stress is 3.14 times the far one.
// With no Poisson's effect that holds at any thickness.
TEST(MeshError, ThePeakAtAHoleIsRefinedLocally) {
  const auto outputs = estimate(fem::make_static_model,
                                part(mirrors + R"(
    loads = [{ where = "x >= 0.2", pressure = -1e6 }]
    [outputs]
    peak = { quantity = "stress_xx" }
  )",
                                     200e9, 0),
                                R"(
    SetFactory("OpenCASCADE");
    Box(1) = {0, 0, 0, 0.2, 0.05, 0.003};
    Cylinder(2) = {0, 0, -1, 0, 0, 2, 0.01};
    BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }
  )");
  expect_holds(outputs.at("peak"), 3.14e6, 0.021);
  EXPECT_LT(outputs.unknowns, 40'000);
}

TEST(MeshError, ALoadThatIsNominallyZeroStillRefines) {
  const StudyFolder folder("inputs.F = { range = [-2, 2] }\n" + part(R"(
    parameters = { a = 0.3, b = 0.05, c = 0.001 }
    supports = [{ where = "x <= 0", fix = "xyz" }]
    loads = [{ where = "x >= 0.3", force = [0, 0, "F"] }]
    [outputs]
    tip = { quantity = "displacement_z", at = [0.3, 0, 0] }
  )",
                                                                     200e9, 0),
                           free_box);
  const auto result = make_model(fem::make_static_model, folder.study)
                          ->solve({.inputs = {1}, .estimate_errors = true});
  expect_holds({result.outputs[0], result.errors.at(0)}, 4 * 0.027 / (200e9 * 0.05 * 1e-9), 0.02);
}

TEST(MeshError, SizesThatAScriptGivesAreKept) {
  const auto unknowns = [](const std::string& sizes) {
    return estimate(fem::make_modal_model, sheet(""), free_box + sizes).unknowns;
  };
  const auto given = estimate(fem::make_modal_model, sheet("mesh_size = 0.04"), free_box).unknowns;
  EXPECT_EQ(unknowns("Mesh.MeshSizeMax = 0.04;"), given);
  EXPECT_EQ(unknowns("MeshSize{ PointsOf{ Volume{1}; } } = 0.04;"), given);
}

TEST(MeshError, SingularOutputsAreCalledSo) {
  const auto corner = estimate(fem::make_static_model, part(mirrors + R"(
    mesh_size = 0.12
    loads = [{ where = "x >= 1", pressure = -1e6 }]
    [outputs]
    peak = { quantity = "von_mises" }
    on_corner = { quantity = "stress_xx", at = [0.4, 0.3, 0.05] }
    far = { quantity = "stress_xx", at = [0.9, 0.1, 0.05] }
    end = { quantity = "displacement_x", at = [1, 0, 0] }
  )"),
                               R"(
    SetFactory("OpenCASCADE");
    Box(1) = {0, 0, 0, 1, 0.3, 0.1}; Box(2) = {0, 0, 0, 0.4, 0.6, 0.1};
    BooleanUnion{ Volume{1}; Delete; }{ Volume{2}; Delete; }
  )");
  EXPECT_TRUE(corner.at("peak").band.singular);
  EXPECT_TRUE(corner.at("on_corner").band.singular);
  expect_holds(corner.at("far"), 1e6, 0.05);
  EXPECT_TRUE(corner.at("end").band.ok());

  const std::string cube = "parameters = { cells = 1, nx = 4, ny = 4, nz = 4 }\n";
  const auto poked = estimate(fem::make_static_model, part(cube + clamped + R"(
    loads = [{ where = "x >= 1 && y == 0.5 && z == 0.5", force = [-1e6, 0, 0] }]
    [outputs]
    under = { quantity = "displacement_x", at = [1, 0.5, 0.5] }
    total = { quantity = "reaction_x" }
  )"));
  EXPECT_TRUE(poked.at("under").band.singular);
  expect_holds(poked.at("total"), 1e6, 0.01);

  const auto bent = estimate(fem::make_static_model, part(cube + clamped + R"(
    loads = [{ on = "x1", force = [0, 0, 1e6] }]
    [outputs]
    peak = { quantity = "von_mises" }
  )"));
  EXPECT_TRUE(bent.at("peak").band.singular);
}

TEST(MeshError, PointSupportsThatCarryNothingAreNotSingular) {
  const auto outputs = estimate(fem::make_static_model, part(R"(
    parameters = { cells = 4 }
    supports = [{ where = "x + y + z <= 0", fix = "xyz" }, { where = "x >= 1 && y + z <= 0", fix = "yz" }, { where = "y >= 1 && x + z <= 0", fix = "z" }]
    loads = [{ on = ["x0", "x1"], pressure = -2e6 }]
    [outputs]
    peak = { quantity = "von_mises" }
    end = { quantity = "displacement_x", at = [1, 1, 1] }
  )"));
  expect_holds(outputs.at("peak"), 2e6, 1e-4);
  expect_holds(outputs.at("end"), 1e-5, 1e-4);
}

TEST(MeshError, APressureThatFallsBetweenTheQuadraturePointsShows) {
  const auto outputs = estimate(fem::make_static_model, part(clamped + R"study(
    parameters = { cells = 1, b = 0.1, c = 0.1, nx = 5, ny = 1, nz = 1 }
    loads = [{ on = "z1", pressure = "1e3 + 1e5 * exp(-((x - 0.66) / 0.012)^2)" }]
    [outputs]
    total = { quantity = "reaction_z" }
  )study"));
  const double exact = 0.1 * (1e3 + 1e5 * 0.012 * std::sqrt(pi));
  EXPECT_LT(outputs.at("total").value, exact / 2);
  EXPECT_NEAR(outputs.at("total").value, exact, outputs.at("total").band.half_width);
}

TEST(MeshError, AConditionThatCutsFacesLosesNothingOfItsLoad) {
  const auto outputs = estimate(fem::make_static_model, part(clamped + R"(
    parameters = { cells = 1, b = 0.1, c = 0.1, nx = 8, ny = 1, nz = 1 }
    loads = [{ where = "z >= 0.1 && x >= 0.53", pressure = 1e3 }]
    [outputs]
    total = { quantity = "reaction_z" }
  )"));
  expect_holds(outputs.at("total"), 1e3 * 0.1 * 0.47, 1e-3);
}

TEST(MeshError, APatchFarSmallerThanItsFaceIsNotOk) {
  const auto outputs = estimate(fem::make_static_model, part(R"(
    parameters = { cells = 1, nx = 3, ny = 3, nz = 3 }
    supports = [{ on = "z0", fix = "xyz" }]
    loads = [{ where = "z >= 1 && (x - 0.45)^2 + (y - 0.55)^2 < 0.02^2", pressure = 1e6 }]
    [outputs]
    dent = { quantity = "displacement_z", at = [0.45, 0.55, 1] }
  )"));
  // Boussinesq's solution for a half space.
  const auto& [value, band] = outputs.at("dent");
  EXPECT_FALSE(band.ok());
  EXPECT_NEAR(value, -2 * (1 - 0.09) * 1e6 * 0.02 / 200e9, band.half_width);
}

// Goodier (1933): beside a spherical cavity the stress is (27 - 15 v) / (14 - 10 v) times the far
// one.
TEST(MeshError, ACavityFarSmallerThanItsCellsIsNotOk) {
  const auto outputs = estimate(fem::make_static_model, part(mirrors + R"(
    mesh_size = 0.02
    loads = [{ where = "z >= 0.05", pressure = -1e6 }]
    [outputs]
    beside = { quantity = "stress_zz", at = [0.0015, 0, 0] }
  )"),
                                R"(
    SetFactory("OpenCASCADE");
    Box(1) = {0, 0, 0, 0.05, 0.05, 0.05}; Sphere(2) = {0, 0, 0, 0.0015};
    BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }
  )");
  const auto& [value, band] = outputs.at("beside");
  EXPECT_NEAR(value, 1e6 * 22.5 / 11, band.half_width);
  EXPECT_FALSE(band.ok());
}

// A ramp that ends before its front reaches the wall is doubled there, and no more.
TEST(MeshError, TheRingingBehindAWaveOfStressShows) {
  const auto outputs = estimate(fem::make_dynamic_model, part(clamped + R"study(
    parameters = { cells = 1, b = 0.05, c = 0.05, nx = 12, ny = 1, nz = 1 }
    duration = 1e-3
    loads = [{ on = "x1", pressure = "-1e6 * min(1, t / 3e-5)" }]
    [outputs]
    peak = { quantity = "stress_xx", at = [0.1, 0, 0], over_time = "max" }
  )study",
                                                              200e9, 0));
  EXPECT_NEAR(outputs.at("peak").value, 2e6, outputs.at("peak").band.half_width);
}

TEST(MeshError, FacetsLoseMass) {
  for (const int order : {1, 2}) {
    const auto outputs =
        estimate(fem::make_modal_model,
                 part(fmt::format(R"(
      order = {}
      mesh_size = 0.04
      [outputs]
      mass = {{ quantity = "mass" }}
    )",
                                  order)),
                 "SetFactory(\"OpenCASCADE\");\nCylinder(1) = {0, 0, 0, 0, 0, 0.2, 0.1};");
    const double exact = 8000 * pi * 0.01 * 0.2;
    expect_holds(outputs.at("mass"), exact, 8 * std::abs(outputs.at("mass").value / exact - 1));
  }
}

// A rod under the load sin(w t) at its end: the forced motion, and the modes that start it at rest.
TEST(MeshError, BandsHoldTheMotionOfARodOnAnyRanks) {
  constexpr double speed = 5000;
  constexpr double rate = 3000;
  constexpr double time = 0.0052;
  double exact = std::tan(rate / speed) * speed / rate * std::sin(rate * time);
  for (int n = 0; n < 2000; ++n) {
    const double natural = (n + 0.5) * pi * speed;
    exact -= 2 * speed * speed / (natural * natural - rate * rate) * rate / natural *
             std::sin(natural * time);
  }
  exact *= 1e6 / 200e9;
  const auto end = [&](const std::string& cells, const std::string& keys) {
    return estimate(fem::make_dynamic_model, part(fmt::format(R"study(
      parameters = {{ cells = 1, b = 0.1, c = 0.1, nx = {}, ny = 1, nz = 1 }}
      {}
      duration = {}
      supports = [{{ on = "x0", fix = "xyz" }}]
      loads = [{{ on = "x1", pressure = "-1e6 * sin({} * t)" }}]
      [outputs]
      end = {{ quantity = "displacement_x", at = [1, 0, 0] }}
    )study",
                                                              cells, keys, time, rate),
                                                  200e9, 0))
        .at("end");
  };
  const auto coarse_mesh = end("4", "order = 1");
  const auto long_steps = end("10", "time_step = 5e-5");
  for (const auto& output : {coarse_mesh, long_steps}) {
    EXPECT_NEAR(output.value, exact, output.band.half_width);
    EXPECT_FALSE(output.band.ok());
  }
  const auto fine = end("10", "");
  EXPECT_NEAR(fine.value, exact, fine.band.half_width);
  EXPECT_TRUE(fine.band.ok());
}

/// Round-off in a cantilever's stiffness grows as the fourth power of its slenderness.
TEST(MeshError, TheBandOfAFoilCoversRoundOff) {
  for (const double depth : {2e-3, 5e-4, 3e-4}) {
    SCOPED_TRACE(depth);
    const auto strip = [&](const std::string& keys) {
      return part(
          fmt::format("parameters = {{ cells = 1, b = 0.1, c = {}, nx = 40, nz = 1 }}\n{}{}", depth,
                      clamped, keys),
          200e9, 0);
    };
    const auto bent = estimate(fem::make_static_model, strip(R"(
      loads = [{ on = "x1", force = [0, 0, 1e-6] }]
      [outputs]
      tip = { quantity = "displacement_z", at = [1, 0, 0] }
      skin = { quantity = "stress_xx", at = [0.3, 0.05, 0] }
      lift = { quantity = "reaction_z" })"));
    const auto& tip = bent.at("tip");
    EXPECT_NEAR(tip.value, 4e-6 / (200e9 * 0.1 * std::pow(depth, 3)), tip.band.half_width);
    EXPECT_NEAR(bent.at("lift").value, -1e-6, bent.at("lift").band.half_width);
    const auto& skin = bent.at("skin");
    EXPECT_NEAR(skin.value, 6 * 0.7e-6 / (0.1 * depth * depth), skin.band.half_width);
    EXPECT_TRUE(depth < 1e-3 || tip.band.ok());
    try {
      const auto modal = strip("modes = 1\n[outputs]\nf1 = { quantity = 'frequency', mode = 1 }");
      const auto first = estimate(fem::make_modal_model, modal).at("f1");
      EXPECT_NEAR(first.value, cantilever_frequency(depth), first.band.half_width);
      EXPECT_TRUE(depth < 1e-3 || first.band.ok());
    } catch (const std::runtime_error& refusal) {  // A foil's modes may not converge.
      EXPECT_LT(depth, 1e-3) << refusal.what();
    }
  }
}

}  // namespace
}  // namespace fieldcast::test
