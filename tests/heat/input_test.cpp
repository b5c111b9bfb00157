#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

TEST(HeatInput, FaultsAreNamedBeforeAnythingIsSolved) {
  const std::string steel =
      "materials = [{ conductivity = 50, density = 7800, specific_heat = 500 }]\n";
  const std::string held = "boundaries = [{ on = 'x0', temperature = 20 }]\n";
  const std::string timed = "duration = 10\ninitial_temperature = 20\n";
  const auto boundary = [&](const std::string& keys) {
    return steel + "boundaries = [{ " + keys + " }]";
  };
  const auto output = [&](const std::string& keys) {
    return steel + held + "[outputs]\ny = { " + keys + " }";
  };
  const auto conductivity = [&](const std::string& value) {
    return held + "materials = [{ conductivity = " + value + " }]";
  };
  const std::vector<std::pair<std::string, std::string>> faults{
      {boundary("on = 'x0', flux = 100"), "has no steady temperature"},
      {boundary("on = 'x0', ambient = 20, convection = 0"), "has no steady temperature"},
      {boundary("on = 'x0', convection = 5"), "'ambient' is missing"},
      {boundary("on = 'x0', ambient = 20"), "Add convection or emissivity"},
      {boundary("on = 'x0', ambient = 20, convecton = 5"), "Did you mean 'convection'"},
      {boundary("on = 'x0', ambient = 20, emissivity = 70"), "at most 1"},
      {boundary("on = 'x0', temperature = 20, flux = 1"), "Keep one or the other"},
      {boundary("on = 'x0', temperature = -300"), "at least -273.15"},
      {boundary("on = 'x0', temperature = '20 + t'"), "Add a duration"},
      {boundary("on = 'top', temperature = 20"), "no physical surface, curve or point 'top'"},
      {boundary("on = 'x0'"), "sets nothing"},
      {conductivity("-1"), "above 0"},
      {conductivity("[[20, 50], [800, 27]]"), "{ T = [...], values = [...] }"},
      {conductivity("{ T = [800, 20], values = [27, 50] }"), "rising order"},
      {conductivity("{ T = [20, 800], values = [50] }"), "has 1 values"},
      {conductivity("'1 + x + T'"), "give each region a material"},
      {timed + conductivity("50"), "'density' is missing"},
      {"duration = 10\n" + steel, "'initial_temperature' is missing"},
      {"solver = { method = 'drect' }\n" + steel + held, "direct"},
      {"solver = { backend = 'petcs' }\n" + steel + held, "petsc"},
      {"durration = 10\n" + steel + held, "Did you mean 'duration'"},
      {output("quantity = 'temperature', at = [2, 0, 0]"), "outside the body"},
      {output("quantity = 'temperature', at = [0, 0, 0], time = 1"), "needs a transient model"},
      {timed + output("quantity = 'temperature', at = [0, 0, 0], time = 11"),
       "the run ends at 10 s"},
      {output("quantity = 'heat_flow', of = 'x0'"), "Add name = \"x0\""},
      {timed + steel +
           "induction = [{ on = 'y0', frequency = 50, resistivity = 1e-6, coils = [{ start = 0, "
           "length = 1, power = 1 }] }]",
       "one cross-section repeated along x"}};
  for (const auto& fault : faults) {
    const StudyFolder folder(heat_study("mesh_size = 0.7\n" + fault.first));
    EXPECT_THAT(
        error_of([&] { static_cast<void>(make_model(fem::make_heat_model, folder.study)); }),
        AllOf(HasSubstr("study.toml:"), HasSubstr(fault.second)))
        << fault.first;
  }
}

TEST(HeatInput, APetscOptionThatIsNotUsedIsRefused) {
  for (const auto* timing : {"", "duration = 1"}) {
    const auto failure = [&](const char* options) {
      return error_of([&] {
        solve_heat(fmt::format(R"(
          parameters = {{ cells = 1 }}
          {}
          initial_temperature = 0
          solver.petsc_options = "{}"
          materials = [{{ conductivity = 1, density = 1, specific_heat = 1 }}]
          boundaries = [{{ on = "x0", ambient = 20, convection = 1 }}])",
                               timing, options));
      });
    };
    EXPECT_THAT(failure("-heat_pc_tpye jacobi"), HasSubstr("has -heat_pc_tpye in solver"));
    // These are PETSc's defaults, because options outlast the test.
    EXPECT_EQ(failure("-heat_ksp_divtol 1e4 -heat_snes_max_fail 1"), "no error");
  }
}

TEST(HeatInput, APointFailsWhereItsMaterialIsNotKnown) {
  const auto failure = [](const char* conductivity, double flux) {
    return error_of([&] {
      solve_heat(fmt::format(R"(
        parameters = {{ cells = 1 }}
        materials = [{{ conductivity = {} }}]
        boundaries = [{{ on = "x0", temperature = 20 }}, {{ on = "x1", flux = {} }}])",
                             conductivity, flux));
    });
  };
  EXPECT_EQ(failure("1, valid_temperatures = [20, 121]", 100), "no error");
  EXPECT_THAT(failure("1, valid_temperatures = [20, 119]", 100),
              HasSubstr("reached 120 C, above 119 C"));
  EXPECT_THAT(failure("'T < 500 ? 1 : -1'", 1000), HasSubstr("where its properties end"));
  EXPECT_THAT(failure("1", -1000), HasSubstr("absolute zero"));
}

}  // namespace
}  // namespace fieldcast::test
