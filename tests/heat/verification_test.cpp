#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "core/random.hpp"
#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

using fem::make_heat_model;
using std::numbers::pi;

TEST(HeatBenchmarks, NafemsT3HoldsOnEveryRoute) {
  const auto quadratic = solve(make_heat_model, example("verification/t3"));
  EXPECT_NEAR(quadratic["temperature"], 36.6031, 0.005);
  EXPECT_LT(quadratic.figures.at("energy_imbalance"), 1e-6);
  for (const std::string stepping : {"auto", "implicit"}) {
    const auto linear =
        solve(make_heat_model,
              example("verification/t3",
                      {{"nx = 5", "nx = 70"},
                       {"duration", "order = 1\nstepping = '" + stepping + "'\nduration"}}));
    EXPECT_NEAR(linear["temperature"], 36.6031, 0.01) << stepping;
    EXPECT_LT(linear.figures.at("energy_imbalance"), 1e-6);
    EXPECT_EQ(linear.figures.at("explicit_steps") > 0, stepping == "auto");
  }
}

TEST(HeatBenchmarks, NafemsT4HoldsOnHexahedraAndOnFreeTetrahedra) {
  EXPECT_NEAR(solve(make_heat_model, example("verification/t4"))["temperature"], 18.25376, 0.005);
  const auto solved = solve_heat(R"(
    parameters = { a = 0.6, b = 1, c = 0.05 }
    mesh_size = 0.03
    materials = [{ conductivity = 52 }]
    boundaries = [{ on = "y0", temperature = 100 }, { on = ["x1", "y1"], ambient = 0, convection = 750 }]
    [outputs]
    T = { quantity = "temperature", at = [0.6, 0.2, 0] })");
  EXPECT_NEAR(solved["T"], 18.25376, 0.03);
  EXPECT_LT(solved.figures.at("energy_imbalance"), 1e-6);
}

TEST(HeatBenchmarks, EachSolverMethodGivesTheExactLinearProfile) {
  for (const std::string method : {"automatic", "direct", "multigrid"}) {
    const StudyFolder folder(heat_study(fmt::format(R"(
      parameters = {{ a = 1, b = 1, c = 1, cells = 4 }}
      solver = {{ method = "{}" }}
      materials = [{{ name = "steel", conductivity = 50 }}]
      boundaries = [{{ on = "x0", temperature = 20 }}, {{ on = "x1", flux = 1000 }}]
      [outputs]
      T = {{ quantity = "temperature", at = [1, 0.5, 0.5] }})",
                                                    method)));
    EXPECT_NEAR(solve(make_heat_model, folder.study)["T"], 40, 1e-6) << method;
    const auto settings = make_model(make_heat_model, folder.study)->provenance().at("settings");
    EXPECT_EQ(settings.value("method", "none"), method == "automatic" ? "none" : method);
  }
}

TEST(HeatBenchmarks, ManufacturedSolutionsShowTheTheoreticalOrder) {
  RandomStream random(1, "probes");
  std::string probes = "[outputs]\n";
  std::vector<double> exact;
  for (int i = 0; i < 400; ++i) {
    const std::array p{random.uniform(), random.uniform(), random.uniform()};
    probes +=
        fmt::format("p{} = {{ quantity = 'temperature', at = [{}] }}\n", i, fmt::join(p, ", "));
    exact.push_back(100 * std::exp(p[0]) * std::sin(2 * p[1]) * std::cos(p[2]));
  }
  for (const std::string shape : {"hexahedra", "tetrahedra"})
    for (const int order : {1, 2}) {
      const auto error = [&](int refinement) {
        const auto solved = solve(
            make_heat_model,
            example("verification/heat-manufactured-" + shape,
                    {{"[outputs]\n", probes},
                     {"parameters = {", fmt::format("order = {}\nparameters = {{ refinement = {},",
                                                    order, refinement)}}));
        double squares = 0;
        for (std::size_t i = 0; i < exact.size(); ++i)
          squares += std::pow(solved.outputs[i] - exact[i], 2);
        return std::sqrt(squares);
      };
      const double observed = std::log2(error(3 - order) / error(6 - 2 * order));
      RecordProperty(shape + std::to_string(order), std::to_string(observed));
      EXPECT_NEAR(observed, order + 1, 0.2) << shape;
    }
}

/// T = 10 + (1 + x) sin(t) is linear in space, so that only the steps are in error.
TEST(HeatBenchmarks, EachTimeLevelHalvesTheStepsAtTheMethodsOrder) {
  for (const auto& [stepping, order] : {std::pair{"auto", 2}, {"implicit", 3}}) {
    const auto study = fmt::format(R"study(
      parameters = {{ cells = 1, nx = 4, ny = 1, nz = 1 }}
      order = 1
      stepping = "{}"
      duration = 6
      time_tolerance = 10
      initial_temperature = 10
      materials = [{{ conductivity = 0.01, density = 1, specific_heat = "T / 10" }}]
      sources = [{{ power_density = "(1 + x) * cos(t) * (10 + (1 + x) * sin(t)) / 10" }}]
      boundaries = [{{ on = "x0", flux = "-0.01 * sin(t)" }},
                    {{ on = "x1", convection = 0.1, ambient = "10 + 2.1 * sin(t)" }}]
      [outputs]
      T = {{ quantity = "temperature", at = [1, 0, 0] }})study",
                                   stepping);
    const auto coarse = solve_heat(study, {.time = 2});
    const auto fine = solve_heat(study, {.time = 3});
    const double exact = 10 + 2 * std::sin(6);
    EXPECT_NEAR(coarse.time_step / fine.time_step, 2, 0.15);
    EXPECT_NEAR(std::log2(std::abs((coarse["T"] - exact) / (fine["T"] - exact))), order, 0.3)
        << stepping;
  }
}

TEST(HeatBenchmarks, ASuddenlyHeatedFaceFollowsTheErrorFunction) {
  for (const auto* mesh : {"cells = 0 }\nmesh_size = 0.004", "cells = 1, nx = 300 }\norder = 1",
                           "cells = 2, nx = 40, ny = 1, nz = 1 }"}) {
    const auto solved = solve_heat(fmt::format(R"(
      parameters = {{ a = 0.1, b = 0.004, c = 0.004, {}
      duration = 20
      initial_temperature = 20
      materials = [{{ conductivity = 40, density = 8000, specific_heat = 500, valid_temperatures = [20, 520] }}]
      boundaries = [{{ name = "hot", on = "x0", temperature = 520 }}]
      [outputs]
      early = {{ quantity = "temperature", at = [0.01, 0, 0], time = 7.3 }}
      late = {{ quantity = "temperature", at = [0.01, 0, 0] }}
      flow = {{ quantity = "heat_flow", of = "hot" }}
      heat = {{ quantity = "energy", of = "hot" }}
      stored = {{ quantity = "stored_energy" }})",
                                               mesh));
    const auto exact = [](double t) { return 20 + 500 * std::erfc(0.01 / std::sqrt(4e-5 * t)); };
    EXPECT_NEAR(solved["early"], exact(7.3), 0.15) << mesh;
    EXPECT_NEAR(solved["late"], exact(20), 0.1) << mesh;
    const double flow = 40 * 500 * 16e-6 / std::sqrt(pi * 1e-5 * 20);
    EXPECT_NEAR(solved["flow"] / flow, 1, 2e-3) << mesh;
    EXPECT_NEAR(solved["heat"] / (2 * 20 * flow), 1, 1e-3) << mesh;
    EXPECT_NEAR(solved["stored"] / solved["heat"], 1, 1e-5) << mesh;
  }
}

TEST(HeatBenchmarks, ARadiatingSlabSettlesWhereItsFluxLeaves) {
  const auto solved = solve_heat(R"(
    parameters = { a = 0.05, cells = 1, nx = 8 }
    materials = [{ conductivity = { T = [0, 2000], values = [10, 50] } }]
    boundaries = [{ on = "x0", flux = 1e5 }, { on = "x1", ambient = -270, emissivity = 0.8 }]
    [outputs]
    hot = { quantity = "max_temperature" }
    cold = { quantity = "mean_temperature", on = "x1" })");
  const double cold = std::pow(1e5 / (0.8 * 5.670374419e-8), 0.25) - 273.15;
  EXPECT_NEAR(solved["cold"], cold, 1e-5);
  const auto potential = [](double temperature) { return temperature * (10 + 0.01 * temperature); };
  EXPECT_NEAR(potential(solved["hot"]) - potential(cold), 1e5 * 0.05, 1e-3);
}

TEST(HeatBenchmarks, NewtonsMethodReachesSteadyStatesFarFromItsGuess) {
  const auto hottest = [](const char* keys) {
    return solve_heat(fmt::format(R"(
      parameters = {{ a = 0.1, b = 0.05, c = 0.05, cells = 2 }}
      {}
      [outputs]
      T = {{ quantity = "max_temperature" }})",
                                  keys))["T"];
  };
  // The far face radiates the flux, and the wall adds 200 K.
  EXPECT_NEAR(hottest(R"(
    initial_temperature = -272
    materials = [{ conductivity = 50 }]
    boundaries = [{ on = "x0", flux = 1e5 }, { on = "x1", ambient = -273, emissivity = 0.1 }])"),
              std::pow(1e6 / 5.670374419e-8, 0.25) - 273.15 + 200, 0.01);
  EXPECT_NEAR(hottest(R"study(
    materials = [{ conductivity = "50 - 0.02 * T" }]
    boundaries = [{ on = "x0", flux = "(T < 300 ? 5e5 : 0) * (1 + 20 * y)" },
                  { on = "x1", ambient = 20, convection = 50, emissivity = 0.9 }])study"),
              300, 0.005);
}

TEST(HeatBenchmarks, TemperatureAndFluxAreContinuousBetweenMaterials) {
  const auto geometry = std::string(block_geo) + R"(
    more[] = Extrude {1, 0, 0} { Surface{Surface In BoundingBox{a - e, -e, -e, a + e, b + e, c + e}}; };
    Physical Volume("cover") = {more[1]};)";
  for (const auto* time : {"", "duration = 1e3\ninitial_temperature = 0"}) {
    const auto solved = solve_heat(fmt::format(R"(
      mesh_size = 0.7
      {}
      materials = [{{ conductivity = "1 + T / 50", density = 1, specific_heat = 1 }},
                   {{ region = "cover", conductivity = 3, density = 2, specific_heat = 5 }}]
      boundaries = [{{ name = "hot", on = "x0", temperature = 100 }}, {{ where = "x > 1.999", temperature = 0 }}]
      [outputs]
      joint = {{ quantity = "temperature", at = [1, 0.3, 0.6] }}
      flow = {{ quantity = "heat_flow", of = "hot" }})",
                                               time),
                                   {}, geometry);
    const double joint = 50 * (std::sqrt(24.0) - 4);  // From 200 - T - T^2 / 100 = 3 T.
    EXPECT_NEAR(solved["joint"], joint, 1e-4);
    EXPECT_NEAR(solved["flow"], 3 * joint, 1e-3);
  }
}

TEST(HeatBenchmarks, ConductivityMayVaryInSpace) {
  const auto solved = solve_heat(R"study(
    parameters = { cells = 3, nx = 16 }
    materials = [{ conductivity = "(1 + x) * (1 + T)" }]
    boundaries = [{ on = "x0", temperature = 0 }, { on = "x1", temperature = 2 }]
    [outputs]
    T = { quantity = "temperature", at = [0.5, 0.5, 0.5] })study");
  EXPECT_NEAR(solved["T"], std::sqrt(1 + 8 * std::log2(1.5)) - 1, 1e-5);
}

}  // namespace
}  // namespace fieldcast::test
