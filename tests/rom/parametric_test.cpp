#include <Eigen/Core>
#include "core/expression.hpp"
#include "rom/parametric/reduction.hpp"
#include "runtime/fields.hpp"
#include "runtime/parametric/projection_solver.hpp"
#include "tests/rom/modal_studies.hpp"
#include "tests/rom/unseen_point.hpp"

namespace fieldcast::test {
namespace {

Artifact parametric_artifact(const Study& study) {
  static_cast<void>(study.root.at("reduced").section().at("type"));
  return rom::make_parametric_reduction(study, MPI_COMM_WORLD)->build({}).artifact;
}

/// Compares a study's parametric model with its full one, and returns the artifact.
Artifact expect_like_full_model(ModelMaker make, const StudyFolder& folder, int points,
                                double tolerance) {
  auto artifact = parametric_artifact(folder.study);
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["summary"];
  const auto model = make_stepper(artifact);
  const auto full = make_model(make, folder.study);
  std::vector<Estimate> estimates(model->outputs().size());
  Eigen::ArrayXXd errors(points, estimates.size());
  Eigen::ArrayXXd claims(points, estimates.size());
  for (int i = 0; i < points; ++i) {
    const auto point = unseen_point(folder.study.inputs, i);
    EXPECT_EQ(model->read({}, point, estimates).status, Status::ok);
    const auto truth = full->solve({point}).outputs;
    for (int k = 0; k < std::ssize(truth); ++k) {
      // Below this, the full model's own rounding would be measured.
      constexpr double rounding = 1e-7;
      errors(i, k) = std::abs(estimates[k].mean / truth[k] - 1) + rounding;
      claims(i, k) = std::abs(estimates[k].sd / truth[k]) + rounding;
    }
  }
  EXPECT_LT(errors.maxCoeff(), tolerance);
  EXPECT_LT((errors / claims).maxCoeff(), 10) << errors << "\n\n" << claims;
  EXPECT_LT((claims / errors).maxCoeff(), 10) << errors << "\n\n" << claims;
  return artifact;
}

const std::string bar_inputs = R"(
  inputs = { E.range = [100e9, 250e9], k = { range = [1e6, 1e9], scale = "log" }, m.range = [10, 100], depth.range = [0.08, 0.12] }
  reduced.type = "parametric"
)";

std::string sprung_bar(const std::string& keys) {
  return bar_inputs + R"(
    [model]
    geometry = "part.geo"
    parameters = { b = 0.2, c = "depth", cells = 1, nx = 5, ny = 1, nz = 1 }
    materials = [{ youngs_modulus = "E", poisson_ratio = 0.3, density = 8000, thermal_expansion = 1e-5 }]
    masses = [{ on = "x1", mass = "m" }]
    springs = [{ on = "x0", fix = ["x", "y", "z", "rx"], stiffness = { ry = "k", rz = "20 * k" } }]
  )" + keys;
}

TEST(Parametric, TowerFrequenciesFollowMaterialMassSoilAndWall) {
  const StudyFolder folder(R"(
    reduced.type = "parametric"
    inputs = { E.range = [170e9, 250e9], top.range = [280e3, 420e3], soil = { range = [5e10, 5e11], scale = "log" }, wall.range = [0.03, 0.04] }
    outputs = { side = { quantity = "frequency", mode = 1 }, second = { quantity = "frequency", mode = 5 }, mass.quantity = "mass" }
    [model]
    type = "modal"
    geometry = "part.geo"
    parameters = { bottom_wall = "wall" }
    materials = [{ region = "lower", youngs_modulus = "E", poisson_ratio = 0.3, density = 8500 }, { youngs_modulus = 210e9, poisson_ratio = 0.3, density = 8500 }]
    masses = [{ on = "top", mass = "top", offset = [-0.4138, 0, 1.967], inertia = [4.37e7, 2.353e7, 2.542e7] }]
    springs = [{ on = "base", fix = ["x", "y", "z", "rz"], stiffness = { rx = "soil", ry = "soil" } }]
  )",
                           coarse_tower_geo);
  const auto model = make_stepper(expect_like_full_model(fem::make_modal_model, folder, 6, 1e-4));
  std::vector<Estimate> estimates(3);
  const auto verdict = model->read({}, std::array{260e9, 3e5, 1e11, 0.035}, estimates);
  EXPECT_EQ(verdict.status, Status::refused);
  EXPECT_THAT(model->reason(verdict), testing::HasSubstr("E"));
  EXPECT_TRUE(std::isnan(estimates[0].mean));
}

TEST(Parametric, ModesKeepTheirIdentityThroughACrossingAndGiveTheirShapes) {
  const StudyFolder folder(R"(
    reduced.type = "parametric"
    inputs = { k = { range = [1e5, 1e8], nominal = 3e5, scale = "log" }, m.range = [1, 30] }
    outputs = { sprung = { quantity = "frequency", mode = 1 }, other = { quantity = "frequency", mode = 2 } }
  )" + part(R"(
    type = "modal"
    parameters = { b = 0.1, c = 0.1, cells = 1, nx = 5, ny = 1, nz = 1 }
    masses = [{ on = "x1", mass = "m" }]
    springs = [{ on = "x0", fix = ["x", "y", "z", "rx"], stiffness = { ry = "k", rz = 3e6 } }]
  )"));
  const auto artifact = expect_like_full_model(fem::make_modal_model, folder, 8, 1e-4);
  const std::vector point{5e7, 7.0};
  const auto truth = make_model(fem::make_modal_model, folder.study)
                         ->solve({.inputs = point, .keep_fields = true});
  EXPECT_GT(truth.outputs[0], truth.outputs[1]);
  const auto& exact = truth.fields.at(1).values;
  Eigen::VectorXd shape(exact.size());
  make_field_reader(artifact)->read_field(0, {}, point, {shape.data(), exact.size()}, {});
  const auto expected = Eigen::VectorXd::Map(exact.data(), shape.size());
  EXPECT_LT(std::min((shape - expected).norm(), (shape + expected).norm()), 0.01 * expected.norm());
}

TEST(Parametric, AHeavyMassDoesNotMakeOneModeAnswerForAnother) {
  const StudyFolder folder(R"(
    reduced.type = "parametric"
    inputs.m = { range = [0.05, 300], nominal = 0.5, scale = "log" }
    outputs = { low = { quantity = "frequency", mode = 1 }, high = { quantity = "frequency", mode = 3 } }
  )" + part(clamped + R"(
    type = "modal"
    parameters = { b = 0.03, c = 0.02, cells = 1, nx = 12, ny = 1, nz = 1 }
    masses = [{ on = "x1", mass = "m" }]
  )",
            200e9, 0));
  std::vector<Estimate> estimates(2);
  const auto model = make_stepper(expect_like_full_model(fem::make_modal_model, folder, 6, 1e-4));
  EXPECT_EQ(model->read({}, std::array{300.0}, estimates).status, Status::ok);
  // So heavy a mass props the beam.
  EXPECT_NEAR(estimates[1].mean / cantilever_frequency(0.02), std::pow(3.92660 / 1.87510, 2), 0.03);
}

TEST(Parametric, AFreeBodyHasItsElasticFrequencies) {
  expect_like_full_model(fem::make_modal_model,
                         StudyFolder(R"(
    reduced.type = "parametric"
    inputs = { m.range = [1, 20] }
    outputs = { first = { quantity = "frequency", mode = 1 }, second = { quantity = "frequency", mode = 2 } }
  )" + part("type = 'modal'\nparameters = { b = 0.1, c = 0.1, cells = 1, nx = 5, ny = 1, nz = 1 }\n"
            "masses = [{ on = 'x1', mass = 'm' }]")),
                         4, 1e-4);
}

TEST(Parametric, StaticResponseFollowsShapeLoadAndThermalStrain) {
  expect_like_full_model(fem::make_static_model, StudyFolder(sprung_bar(R"(
    type = "static"
    gravity = [0, 0, -9.81]
    temperature = "m / 100"
    loads = [{ on = "x1", force = [0, "m^2", -1e4] }]
    [outputs]
    tip = { quantity = "displacement", at = [1, 0, 0] }
    stress = { quantity = "von_mises", at = [0.3, 0, 0] }
  )")),
                         6, 1e-4);
}

/// Two formulas with narrow features, which no polynomial through a few points would show.
TEST(Parametric, EvaluatesTheStudysOwnFormulas) {
  const auto artifact = parametric_artifact(StudyFolder(R"toml(
    reduced.type = "parametric"
    inputs = { heat.range = [0, 100], speed.range = [0, 50] }
    outputs = { stretch = { quantity = "displacement_x", at = [1, 0, 0] }, stress = { quantity = "stress_xx", at = [0.5, 0, 0] } }
    [model]
    type = "static"
    geometry = "part.geo"
    parameters = { b = 0.1, c = 0.1, cells = 1, nx = 3, ny = 1, nz = 1 }
    materials = [{ youngs_modulus = "1e9 * (2 - exp(-((heat - 71) / 0.3)^2))", poisson_ratio = 0 }]
    supports = [{ on = "x0", fix = "xyz" }]
    loads = [{ on = "x1", force = ["abs(speed - 13) < 0.05 ? 500 : 0", 0, 0] }]
  )toml")
                                                .study);
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true);
  const auto model = make_stepper(artifact);
  std::vector<Estimate> estimates(2);
  for (const auto& [heat, speed, modulus, force] :
       {std::array<double, 4>{71, 13, 1e9, 500}, {20, 13.04, 2e9, 500}, {71, 13.06, 1e9, 0}}) {
    EXPECT_EQ(model->read({}, std::array{heat, speed}, estimates).status, Status::ok);
    const std::array exact{force / (0.01 * modulus), force / 0.01};
    for (const int i : {0, 1}) {
      EXPECT_NEAR(estimates[i].mean, exact.at(i), 1e-4 * exact.at(i));
      EXPECT_NEAR(estimates[i].mean, exact.at(i), estimates[i].high - estimates[i].mean);
    }
  }
}

/// The share of a model's answers, at random points, that are `ok`; and of those, the share whose
/// intervals hold the full model's values, the worst miss in sd, and the worst median of an
/// output's half-widths over its rms error.
struct Honesty {
  double ok = 0;
  double covered = 0;
  double worst = 0;
  double width = 0;
};

Honesty honesty_of(ModelMaker make, const Study& study, const Artifact& artifact, int points) {
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true)
      << artifact.manifest.json()["summary"];
  const auto model = make_stepper(artifact);
  const auto full = make_model(make, study);
  std::vector<Estimate> estimates(model->outputs().size());
  Eigen::ArrayXXd errors(points, estimates.size());
  Eigen::ArrayXXd widths(points, estimates.size());
  int count = 0;
  for (int i = 0; i < points; ++i) {
    const auto point = unseen_point(study.inputs, i);
    if (model->read({}, point, estimates).status != Status::ok) continue;
    const auto truth = full->solve({point}).outputs;
    for (int k = 0; k < std::ssize(truth); ++k) {
      errors(count, k) = std::abs(estimates[k].mean - truth[k]);
      widths(count, k) = estimates[k].high - estimates[k].mean;
    }
    ++count;
  }
  errors.conservativeResize(count, Eigen::NoChange);
  widths.conservativeResize(count, Eigen::NoChange);
  Honesty found{1.0 * count / points, (errors <= widths).cast<double>().mean(),
                1.96 * (errors / widths).maxCoeff()};
  for (int k = 0; k < errors.cols(); ++k) {
    std::sort(widths.col(k).begin(), widths.col(k).end());
    found.width =
        std::max(found.width, widths(count / 2, k) / std::sqrt(errors.col(k).square().mean()));
  }
  return found;
}

/// Materials, a soil and coupled springs that each vary widely, under loads of every kind.
StudyFolder affine_bar(const std::string& keys) {
  return StudyFolder(R"(
    reduced = { type = "parametric", tolerance = 1e-3 }
    inputs = { E = { range = [2e9, 2e11], scale = "log" }, nu.range = [0.1, 0.4], soil = { range = [1e6, 1e10], scale = "log" }, k = { range = [1e4, 1e9], scale = "log" }, m.range = [1, 80] }
    [model]
    geometry = "part.geo"
    parameters = { b = 0.15, c = 0.1, cells = 1, nx = 6, ny = 1, nz = 1 }
    materials = [{ youngs_modulus = "E", poisson_ratio = "nu", density = "2000 + 20 * m", thermal_expansion = "1e-5 * nu" }]
    supports = [{ on = "x0", fix = "xyz" }]
    foundations = [{ on = "z0", normal = "soil" }]
    masses = [{ on = "x1", mass = "m", offset = ["m / 400", 0, 0.05] }]
    springs = [{ on = "x1", stiffness = { z = "k", ry = "k / 10", z_ry = "k * nu / 2" } }]
  )" + keys);
}

TEST(Parametric, TheResidualBoundsEveryErrorOfAnAffineModel) {
  const auto statics = affine_bar(R"toml(
    type = "static"
    gravity = [0, "nu", -9.81]
    temperature = "m * z + 1"
    loads = [{ on = "z1", pressure = "1e4 * (1 + nu * x)" }, { on = "x1", force = [0, "10 * m", 300] }]
    [outputs]
    sag = { quantity = "displacement", at = [0.7, 0, 0.1] }
    stress = { quantity = "von_mises", at = [0.3, 0, 0] }
    gauge = { quantity = "strain", at = [0.4, 0.1, 0.1], direction = [1, 1, 0] }
  )toml");
  const auto modal = affine_bar(R"(
    type = "modal"
    [outputs]
    f1 = { quantity = "frequency", mode = 1 }
    f2 = { quantity = "frequency", mode = 2 }
  )");
  for (const auto& [make, folder] :
       {std::pair{&fem::make_static_model, &statics}, {&fem::make_modal_model, &modal}}) {
    const auto artifact = parametric_artifact(folder->study);
    EXPECT_TRUE(artifact.arrays.contains("residual/loads")) << artifact.manifest.json()["summary"];
    const auto honesty = honesty_of(make, folder->study, artifact, 40);
    EXPECT_GE(honesty.ok, 0.9);
    EXPECT_EQ(honesty.covered, 1);
    EXPECT_LT(honesty.width, 10);
  }
}

/// With every vector among the leading ones, only the residual can tell the error.
TEST(Parametric, TheBoundAloneHoldsTheErrorOfTheWholeBasis) {
  const auto folder = affine_bar(R"(
    type = "static"
    loads = [{ on = "z1", pressure = 1e4 }]
    [outputs]
    stress = { quantity = "stress_xx", at = [0.3, 0, 0] }
  )");
  auto model = read_parametric_model(parametric_artifact(folder.study));
  model.leading = model.layout.size;
  ProjectionSolver solver(model);
  const auto full = make_model(fem::make_static_model, folder.study);
  for (int i = 0; i < 30; ++i) {
    const auto point = unseen_point(folder.study.inputs, i);
    ASSERT_TRUE(solver.move_to(point) && solver.solve());
    const auto answer = *solver.answer(model.readings[0]);
    const double truth = full->solve({point}).outputs[0];
    EXPECT_EQ(answer.error, 0);
    EXPECT_LE(std::abs(answer.value - truth), answer.bound + 1e-11 * std::abs(truth));
  }
}

TEST(Parametric, PoissonsRatioMayReachThatOfRubber) {
  const StudyFolder folder(R"(
    reduced = { type = "parametric", tolerance = 1e-3 }
    inputs.nu.range = [0.44, 0.499]
    [model]
    type = "static"
    geometry = "part.geo"
    mesh_size = 0.2
    parameters = { b = 0.3, c = 0.3 }
    materials = [{ youngs_modulus = 5e6, poisson_ratio = "nu" }]
    supports = [{ on = "x0", fix = "xyz" }]
    loads = [{ on = "x1", force = [100, 0, 20] }]
    [outputs]
    gauge = { quantity = "strain", at = [0.1, 0.1, 0.3], direction = [1, 0, 0] }
    stress = { quantity = "stress_xx", at = [0.1, 0.1, 0.3] }
  )");
  const auto honesty =
      honesty_of(fem::make_static_model, folder.study, parametric_artifact(folder.study), 12);
  EXPECT_EQ(honesty.ok, 1);
  EXPECT_EQ(honesty.covered, 1);
}

TEST(Parametric, ALocalStrainNearAMovingSoftSpotStatesItsError) {
  const StudyFolder folder(R"toml(
    reduced = { type = "parametric", tolerance = 0.01 }
    inputs = { spot.range = [0.2, 0.8], loss.range = [0.1, 0.7] }
    outputs = { gauge = { quantity = "strain", at = [0.55, 0, 0.04], direction = [1, 0, 0] } }
    [model]
    type = "static"
    geometry = "part.geo"
    parameters = { b = 0.04, c = 0.04, cells = 1, nx = 12, ny = 1, nz = 1 }
    materials = [{ youngs_modulus = "7e10 * (1 - loss * exp(-((x - spot) / 0.06)^2))", poisson_ratio = 0.3 }]
    supports = [{ on = "x0", fix = "xyz" }]
    loads = [{ on = "x1", force = [0, 0, 100] }]
  )toml");
  const auto honesty =
      honesty_of(fem::make_static_model, folder.study, parametric_artifact(folder.study), 80);
  EXPECT_GE(honesty.ok, 0.9);
  EXPECT_GE(honesty.covered, 0.93);
  EXPECT_LT(honesty.worst, 6);
  EXPECT_LT(honesty.width, 10);
}

TEST(Parametric, DynamicResponseFollowsTheFullTransient) {
  const auto study = [](const std::string& push, const std::string& outputs) {
    return sprung_bar(fmt::format(R"(
      type = "dynamic"
      duration = 0.2
      time_step = 2e-5
      damping = {{ ratio = 0.02, frequencies = [20, 300] }}
      loads = [{{ on = "x1", force = [0, 0, "{}"] }}]
      [outputs]
      tip = {{ quantity = "displacement_z", at = [1, 0, 0] }}
      root = {{ quantity = "stress_xx", at = [0.3, 0.1, 0] }}
      {})",
                                  push, outputs));
  };
  auto text = "reduced.modes = 3\n" + study("push", "");
  text.replace(text.find("inputs = {"), 10, "inputs = { push.range = [-2e4, 2e4],");
  const auto model = make_stepper(parametric_artifact(StudyFolder(text).study));

  const std::string history = "1e4 * (1 - exp(-(t / 0.02)^2)) * (1 + 0.5 * sin(90 * t))";
  const StudyFolder full(study(history, ""));
  const auto point = unseen_point(full.study.inputs, 0);
  const auto truth = make_model(fem::make_dynamic_model, full.study)->solve({point}).outputs;

  const Expression push(history, std::vector<Input>{{.name = "t"}}, {});
  std::vector state(model->initial_state().begin(), model->initial_state().end());
  const auto inputs_at = [&](double t) {
    return std::array{push({&t, 1}), point[0], point[1], point[2], point[3]};
  };
  for (int step = 0; step < 2000; ++step) model->step(state, inputs_at((step + 0.5) * 1e-4), 1e-4);
  std::vector<Estimate> estimates(2);
  model->read(state, inputs_at(0.2), estimates);
  EXPECT_THAT((std::vector{estimates[0].mean, estimates[1].mean}), each_within(0.005, truth));
}

/// Its one frequency is not the lowest that its basis holds. The value is the first release's.
TEST(Parametric, FormatOneStillFollowsItsModeByShape) {
  const auto model =
      make_stepper(load_artifact(source_path("tests/runtime/stored/format1-parametric.fcast")));
  std::vector<Estimate> estimates(2);
  EXPECT_EQ(model->read({}, std::array{1.8e11, 41.0}, estimates).status, Status::ok);
  EXPECT_NEAR(estimates[0].mean, 357.1906, 1e-4);
}

TEST(Parametric, RefusesAnOutputThatHasNoPlace) {
  const StudyFolder folder(sprung_bar("type = 'static'\n[outputs]\npeak.quantity = 'von_mises'"));
  EXPECT_THAT(error_of([&] { static_cast<void>(parametric_artifact(folder.study)); }),
              testing::AllOf(testing::HasSubstr("outputs.peak"), testing::HasSubstr("Add `at`")));
}

}  // namespace
}  // namespace fieldcast::test
