#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

using testing::HasSubstr;

/// A rod of two halves, pulled along its length. With no Poisson effect, its strain is 5e-4.
class Library : public ProgramTest {
 protected:
  void SetUp() override {
    scratch.write("rod.geo", R"(
      SetFactory("OpenCASCADE");
      Box(1) = {0, 0, 0, 0.5, 0.1, 0.1}; Box(2) = {0.5, 0, 0, 0.5, 0.1, 0.1}; Coherence;
      Physical Volume("near") = {1}; Physical Volume("far") = {2};
    )");
    scratch.write("rod.toml", R"(
      [model]
      type = "static"
      geometry = "rod.geo"
      mesh_size = 0.2
      materials = [{ youngs_modulus = 200e9, poisson_ratio = 0, density = 8000 }]
      supports = [{ where = "x < 1e-6", fix = "xyz" }]
      loads = [{ where = "x > 0.999", force = [1e6, 0, 0] }]
      [outputs]
      a = { quantity = "strain", at = [0.25, 0, 0], direction = [1, 0, 0] }
      b = { quantity = "strain", at = [0.75, 0, 0], direction = [1, 0, 0] }
      [reduced]
      type = "components"
      modes = 2
      components.near = { region = "near", variants.weak.youngs_modulus = 160e9 }
      components.far = { region = "far", variants.weak.youngs_modulus = 160e9 }
    )");
    json_of("run rod.toml");
  }
};

TEST_F(Library, RodAsAParametricModelRefusesWhatItsDesignRulesOut) {
  auto study = replaced(text_of("rod.toml"), "200e9", "\"E\"");
  study = study.substr(0, study.find("[reduced]")) + R"(
    [inputs]
    E.range = [100e9, 300e9]
    [design]
    constraints = "E < 250e9"
    [reduced]
    type = "parametric"
  )";
  scratch.write("soft.toml", study);
  json_of("run soft.toml");
  EXPECT_NEAR(json_of("predict soft --set E=2e11")["outputs"]["a"]["mean"].get<double>(), 5e-4,
              1e-7);
  const auto stiff = fieldcast("predict soft --set E=2.6e11");
  EXPECT_EQ(stiff.status, 3);
  EXPECT_THAT(stiff.output, HasSubstr("break the constraint E < 250e9"));
}

TEST_F(Library, AssemblesVariantsAndClassifiesReadings) {
  const auto outputs = json_of("predict rod --set near=0 --set far=1")["outputs"];
  EXPECT_NEAR(outputs["a"]["mean"].get<double>(), 5e-4, 1e-8);
  EXPECT_NEAR(outputs["b"]["mean"].get<double>(), 6.25e-4, 1e-8);
  EXPECT_EQ(fieldcast("predict rod --set near=2 --set far=1").status, 3);

  scratch.write("readings.csv", "time;b;a\r\n1;0,00063;0,00049\r\n2;;0,00051\r\n");
  const auto diagnosis = json_of("classify rod --readings readings.csv --noise 0.02");
  EXPECT_EQ(diagnosis["status"], "ok");
  EXPECT_GT(diagnosis["components"]["far"]["weak"], 0.999);
  EXPECT_LT(diagnosis["components"]["near"]["weak"], 0.001);
  EXPECT_THAT(fieldcast("classify rod --readings readings.csv").errors, HasSubstr("Add --noise"));

  scratch.write("readings.csv", "a,b\n9e-4,5e-4\n");
  EXPECT_EQ(json_of("classify rod --readings readings.csv --noise 0.02")["status"], "uncertain");
}

}  // namespace
}  // namespace fieldcast::test
