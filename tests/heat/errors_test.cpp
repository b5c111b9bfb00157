#include <cmath>
#include <numbers>

#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

/// A block from the origin to (a, b, c) whose cells the script leaves open.
const std::string open_block = R"(
  SetFactory("OpenCASCADE");
  DefineConstant[a = 0.1, b = 0.1, c = 0.1];
  Box(1) = {0, 0, 0, a, b, c};)";

const std::string steel =
    "materials = [{ conductivity = 40, density = 8000, specific_heat = 500 }]\n";
constexpr double steel_conductivity = 40;
constexpr double steel_diffusivity = 1e-5;

Solved solve_with_errors(std::string_view rest, const std::string& geometry = block_geo) {
  const StudyFolder folder(heat_study(rest), geometry);
  return solve(*make_model(fem::make_heat_model, folder.study),
               {.inputs = nominal_values(folder.study.inputs),
                .keep_fields = true,
                .estimate_errors = true});
}

void expect_covered(const Solved& solved, const std::vector<double>& exact) {
  ASSERT_EQ(solved.errors.size(), exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    EXPECT_NEAR(solved.outputs[i], exact[i], solved.errors[i].half_width + 1e-9) << "output " << i;
    EXPECT_FALSE(solved.errors[i].singular) << "output " << i;
  }
}

/// The share of the way to its surroundings that the face of a half-space has come (Carslaw and
/// Jaeger), and the heat that each square metre has taken for each kelvin.
std::pair<double, double> half_space_in_a_bath(double convection, double time) {
  const double beta = convection * std::sqrt(steel_diffusivity * time) / steel_conductivity;
  const double left = std::exp(beta * beta) * std::erfc(beta);
  return {1 - left, steel_conductivity * steel_conductivity / (convection * steel_diffusivity) *
                        (left - 1 + 2 * beta * std::numbers::inv_sqrtpi)};
}

double rise_under_flux(double flux, double time) {
  return 2 * flux / steel_conductivity * std::sqrt(steel_diffusivity * time / std::numbers::pi);
}

TEST(HeatErrors, HoldTheExactValuesAndStaySharpOnEveryKindOfCell) {
  const auto [share, heat] = half_space_in_a_bath(4000, 15);
  const double face = 700 - 650 * share;
  const std::vector exact{face,
                          face,
                          4e-4 * 4000 * (50 - face),
                          -650 * 4e-4 * heat,
                          -650 * 4e-4 * heat,
                          700 - 650 * heat / (4e6 * 0.1)};
  for (const int cells : {1, 2, 3, 4})
    for (const int order : {1, 2}) {
      SCOPED_TRACE(fmt::format("cells {}, order {}", cells, order));
      const auto solved = solve_with_errors(steel + fmt::format(R"(
        parameters = {{ a = 0.1, b = 0.02, c = 0.02, cells = {}, nx = {} }}
        order = {}
        duration = 15
        initial_temperature = 700
        boundaries = [{{ name = "bath", on = "x0", ambient = 50, convection = 4000 }}]
        [outputs]
        a = {{ quantity = "temperature", at = [0, 0.007, 0.012] }}
        b = {{ quantity = "min_temperature", history = "min" }}
        c = {{ quantity = "heat_flow", of = "bath" }}
        d = {{ quantity = "energy", of = "bath" }}
        e = {{ quantity = "stored_energy" }}
        f = {{ quantity = "mean_temperature" }})",
                                                                cells, 12 / order, order));
      expect_covered(solved, exact);
      EXPECT_LT(solved.errors[3].half_width, 5 * std::abs(solved.outputs[3] - exact[3]));
      EXPECT_NEAR(solved.errors[0].tolerance, 0.05 * 650 * share, 1.5);
    }
}

TEST(HeatErrors, ShowASkinFarThinnerThanACell) {
  for (const int order : {1, 2}) {
    const auto solved = solve_with_errors(steel + fmt::format(R"(
      parameters = {{ a = 0.2, b = 0.1, c = 0.1, cells = 1 }}
      order = {}
      duration = 0.5
      initial_temperature = 0
      boundaries = [{{ on = "x0", flux = 3e6 }}]
      [outputs]
      face = {{ quantity = "max_temperature" }})",
                                                              order));
    expect_covered(solved, {rise_under_flux(3e6, 0.5)});
    EXPECT_FALSE(solved.errors[0].ok());
  }
}

TEST(HeatErrors, ShowASourceThatSlipsBetweenTheQuadraturePoints) {
  const std::vector<std::pair<std::string, double>> sources{
      {"1e9 * exp(-((x - 0.413)^2 + (y - 0.271)^2 + (z - 0.659)^2) / 0.005^2)",
       125 * std::pow(std::numbers::pi, 1.5)},
      {"x > 0.4131 && x < 0.4133 ? 1e6 : 0", 200},
      {"1e6 * exp(-(1 - x) / 1e-4)", 100}};
  for (const auto& [density, power] : sources) {
    SCOPED_TRACE(density);
    const auto solved = solve_with_errors(fmt::format(R"(
      parameters = {{ cells = 1 }}
      materials = [{{ conductivity = 10 }}]
      boundaries = [{{ name = "sink", on = "x0", temperature = 0 }}]
      sources = [{{ power_density = "{}" }}]
      [outputs]
      flow = {{ quantity = "heat_flow", of = "sink" }}
      mean = {{ quantity = "mean_temperature", on = "x1" }})",
                                                      density));
    EXPECT_NEAR(solved["flow"], -power, solved.errors[0].half_width);
    EXPECT_FALSE(solved.errors[0].ok());
    EXPECT_FALSE(solved.errors[1].ok());
  }
}

TEST(HeatErrors, CoverLongTimeSteps) {
  for (const int order : {1, 2}) {
    const auto solved = solve_with_errors(fmt::format(R"(
      parameters = {{ cells = 1 }}
      order = {}
      duration = 3
      frames = 4
      time_tolerance = 1
      initial_temperature = 100
      materials = [{{ conductivity = 1e5, density = 1, specific_heat = 1 }}]
      boundaries = [{{ on = "x0", ambient = 0, convection = 1 }}]
      [outputs]
      a = {{ quantity = "mean_temperature" }}
      b = {{ quantity = "mean_temperature", history = "mean" }})",
                                                      order));
    expect_covered(solved, {100 * std::exp(-3), 100 * (1 - std::exp(-3)) / 3});
  }
}

TEST(HeatErrors, CoverTheFacetsOfACurvedWall) {
  for (const int order : {1, 2}) {
    const auto solved = solve_with_errors(fmt::format(R"(
      mesh_size = 0.7
      order = {}
      materials = [{{ conductivity = 1e4 }}]
      sources = [{{ power = 100 }}]
      boundaries = [{{ on = "wall", ambient = 0, convection = 1 }}]
      [outputs]
      wall = {{ quantity = "mean_temperature", on = "wall" }})",
                                                      order),
                                          R"(SetFactory("OpenCASCADE");
      Cylinder(1) = {0, 0, 0, 0, 0, 1, 1};
      Physical Surface("wall") = {1};
      Physical Volume("rod") = {1};)");
    expect_covered(solved, {50 / std::numbers::pi});
    EXPECT_LT(solved.errors[0].half_width, order == 1 ? 1.5 : 0.1);
  }
}

TEST(HeatErrors, OfALargeMeshComeFromCoarserOnes) {
  const auto [share, heat] = half_space_in_a_bath(2000, 10);
  const auto solved = solve_with_errors(steel + R"(
    parameters = { a = 0.06, b = 0.06, c = 0.06 }
    mesh_size = 0.003
    order = 1
    duration = 10
    initial_temperature = 0
    boundaries = [{ name = "bath", where = "x < 1e-9", ambient = 100, convection = 2000 }]
    [outputs]
    a = { quantity = "mean_temperature", where = "x < 1e-9" }
    b = { quantity = "energy", of = "bath" })",
                                        open_block);
  expect_covered(solved, {100 * share, 0.36 * heat});
  EXPECT_TRUE(solved.errors[0].ok() && solved.errors[1].ok());
}

TEST(HeatErrors, CallSingularWhatHasNoConvergedValue) {
  const auto meeting = solve_with_errors(R"(
    parameters = { cells = 1, nx = 6, ny = 6 }
    materials = [{ conductivity = 1 }]
    boundaries = [{ name = "hot", on = "x0", temperature = 100 }, { on = "y0", temperature = 0 }]
    [outputs]
    flow = { quantity = "heat_flow", of = "hot" }
    middle = { quantity = "temperature", at = [0.6, 0.6, 0.5] })");
  EXPECT_TRUE(meeting.errors[0].singular);
  EXPECT_TRUE(meeting.errors[1].ok());
  EXPECT_NEAR(meeting["middle"], 50, meeting.errors[1].half_width);

  const auto on_a_line = solve_with_errors(R"(
    parameters = { cells = 1 }
    materials = [{ conductivity = 1 }]
    boundaries = [{ where = "x + y < 1e-9", temperature = 0 }, { name = "in", on = "x1", flux = 5 }]
    [outputs]
    a = { quantity = "mean_temperature" }
    b = { quantity = "heat_flow", of = "in" })");
  EXPECT_TRUE(on_a_line.errors[0].singular);
  EXPECT_TRUE(on_a_line.errors[1].ok());

  const auto sudden = solve_with_errors(R"(
    parameters = { cells = 1, nx = 8, ny = 1, nz = 1 }
    duration = 0.2
    initial_temperature = 0
    materials = [{ conductivity = 1, density = 1, specific_heat = 1 }]
    boundaries = [{ name = "hot", on = "x0", temperature = 100 }]
    [outputs]
    a = { quantity = "heat_flow", of = "hot", history = "max" }
    b = { quantity = "energy", of = "hot" })");
  EXPECT_TRUE(sudden.errors[0].singular);
  EXPECT_TRUE(sudden.errors[1].ok());
}

TEST(HeatErrors, LeaveABodyAtRestOk) {
  const auto solved = solve_with_errors(steel + R"(
    order = 1
    duration = 50
    initial_temperature = 23.7
    boundaries = [{ name = "air", where = "x < 1e-9", ambient = 23.7, convection = 10, emissivity = 0.5 }]
    [outputs]
    flow = { quantity = "heat_flow", of = "air" })",
                                        open_block);
  EXPECT_NEAR(solved["flow"], 0, 1e-9);
  EXPECT_TRUE(solved.errors[0].ok());
}

TEST(HeatBounds, NoOvershootIsReportedOrFailsAPoint) {
  const auto solved = solve_with_errors(R"(
    parameters = { a = 0.1, b = 0.1, c = 0.1, cells = 4 }
    duration = 2
    frames = 2
    keep_frames = true
    initial_temperature = 600
    boundaries = [{ on = ["x0", "y0"], ambient = 30, convection = 2e4 }]
    [[model.materials]]
    conductivity = 20
    density = 8000
    specific_heat = 500
    valid_temperatures = [0, 601]
    [outputs]
    a = { quantity = "max_temperature", history = "max" }
    b = { quantity = "temperature", at = [0.025, 0.1, 0.05], history = "max" }
    c = { quantity = "temperature", at = [0.025, 0.1, 0.05], minus = [0.1, 0.1, 0.1] })");
  EXPECT_EQ(solved["a"], 600);
  EXPECT_TRUE(solved.errors[0].ok());
  EXPECT_NEAR(solved["b"], 600, 1e-9);
  EXPECT_NEAR(solved["c"], 0, solved.errors[2].half_width);
  for (const int field : {1, 2})
    EXPECT_THAT(solved.fields[field].values,
                testing::Each(AllOf(testing::Ge(30), testing::Le(600))));
}

const std::string heated_skin = steel + R"(
  duration = 0.4
  initial_temperature = 0
  boundaries = [{ where = "y < 1e-9", flux = 2e6 }]
  [outputs]
  face = { quantity = "temperature", at = [0.04, 0, 0.07] })";

TEST(HeatRefinement, ResolvesASkinWhereItIsRead) {
  const auto solved = solve_with_errors(heated_skin, open_block);
  const double exact = rise_under_flux(2e6, 0.4);
  expect_covered(solved, {exact});
  EXPECT_LT(solved.errors[0].half_width, 0.025 * exact);
  EXPECT_LT(solved.unknowns, 20'000);
}

/// CTest also runs this on two and on four ranks.
TEST(HeatRanks, StateTheSameErrorsAsOne) {
  const auto compare = [](const Study& study) {
    const Request request{.inputs = nominal_values(study.inputs), .estimate_errors = true};
    const auto shared = fem::make_heat_model(study, MPI_COMM_WORLD)->solve(request);
    const auto alone = fem::make_heat_model(study, MPI_COMM_SELF)->solve(request);
    EXPECT_EQ(shared.unknowns, alone.unknowns);
    for (std::size_t i = 0; i < alone.outputs.size(); ++i) {
      EXPECT_GT(alone.errors[i].tolerance, 0) << study.name << i;
      EXPECT_NEAR(shared.errors[i].half_width, alone.errors[i].half_width,
                  0.1 * alone.errors[i].half_width + 1e-3 * alone.errors[i].tolerance)
          << study.name << i;
    }
  };
  compare(StudyFolder(heat_study(R"study(
    materials = [{ conductivity = "20 + T / 10" }]
    boundaries = [{ name = "foot", where = "x < 1e-9", temperature = 400 },
                  { where = "z < 1e-9", ambient = 20, convection = 2000, emissivity = 0.9 }]
    [outputs]
    coldest = { quantity = "min_temperature" }
    flow = { quantity = "heat_flow", of = "foot" })study"),
                      open_block)
              .study);
  compare(example("oven", {{"length = 1 }", "length = 1, refinement = 0.25 }"}}));
}

}  // namespace
}  // namespace fieldcast::test
