#include <fmt/format.h>

#include <regex>

#include "core/random.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

using testing::HasSubstr;

/// A system by its units of mass and length, in SI.
struct TestSystem {
  std::string name;
  double kilograms;
  double metres;

  /// Turns each <value,mass,length> of a study in SI, with those powers, into this system.
  [[nodiscard]] std::string write(std::string text) const {
    const std::regex mark("<([-+.e0-9]+),(-?[0-9]),(-?[0-9])>");
    for (std::smatch found; std::regex_search(text, found, mark);)
      text.replace(found.position(), found.length(),
                   fmt::format("{:.16e}", std::stod(found[1]) /
                                              size(std::stoi(found[2]), std::stoi(found[3]))));
    return fmt::format("units = '{}'\n{}", name, text);
  }
  [[nodiscard]] double size(int mass, int length) const {
    return std::pow(kilograms, mass) * std::pow(metres, length);
  }
};
const std::vector<TestSystem> test_systems{
    {"SI", 1, 1}, {"mm-t-s", 1000, 1e-3}, {"in-lbf-s", 4.4482216152605 / 0.0254, 0.0254}};

class UnitsOfStudies : public ProgramTest {
 protected:
  UnitsOfStudies() {
    write_file(scratch.path() / "bar.geo", R"(DefineConstant[a = 0.4, b = 0.03, c = 0.02];
      Point(1) = {0, 0, 0};
      l[] = Extrude{0, b, 0}{Point{1}; Layers{2};};
      s[] = Extrude{0, 0, c}{Line{l[1]}; Layers{2}; Recombine;};
      Extrude{a, 0, 0}{Surface{s[1]}; Layers{8}; Recombine;}
    )");
  }

  using Powers = std::map<std::string, std::pair<int, int>>;  ///< Of mass and length, by output.

  /// `ask` gives the outputs of the study "s.toml", and their errors.
  void expect_one_answer(const std::string& study, const Powers& powers, double tolerance,
                         const std::function<Json()>& ask) {
    Json in_si;
    for (const auto& system : test_systems) {
      write_file(scratch.path() / "s.toml", system.write(study));
      const auto result = ask();
      if (in_si.is_null()) in_si = result;
      EXPECT_EQ(result["status"], in_si["status"]) << system.name;
      for (const auto& [name, power] : powers) {
        const auto number = [&, &name = name](const Json& of) {
          const auto& output = of.at("outputs").at(name);
          return (output.is_object() ? output.at("mean") : output).get<double>();
        };
        EXPECT_NEAR(number(result) * system.size(power.first, power.second), number(in_si),
                    tolerance * std::abs(number(in_si)))
            << name << " in " << system.name;
      }
    }
  }
  void expect_one_solution(const std::string& study, const Powers& powers, double tolerance) {
    expect_one_answer(study, powers, tolerance, [&] { return json_of("solve s.toml"); });
  }

  std::string refusal_of(const std::string& material, const std::string& rest = "") {
    write_file(scratch.path() / "s.toml",
               fmt::format("[model]\ntype = 'modal'\ngeometry = 'bar.geo'\n{}\n"
                           "materials = [{{ poisson_ratio = 0.3, {} }}]\n",
                           rest, material));
    const auto outcome = fieldcast("solve s.toml");
    return outcome.status == 0 ? "" : outcome.errors;
  }
};

std::string random_bar(RandomStream& random, const std::string& type) {
  return fmt::format(R"([model]
    type = '{}'
    geometry = 'bar.geo'
    parameters = {{ a = <0.4,0,1>, b = <{},0,1>, c = <0.02,0,1> }}
    materials = [{{ youngs_modulus = <{},1,-1>, poisson_ratio = 0.3, density = <{},1,-3>, conductivity = <{},1,1>, specific_heat = <480,0,2>, thermal_expansion = 1e-5 }}]
    )",
                     type, 0.025 + 0.02 * random.uniform(), 7e10 + 14e10 * random.uniform(),
                     2700 + 5000 * random.uniform(), 20 + 100 * random.uniform());
}

const std::string held_bar = R"(
  springs = [{ where = 'x <= 0', fix = ['x', 'rx'], stiffness = { y = <4e7,1,0>, z = <5e7,1,0>, ry = <2e5,1,2>, rz = <3e5,1,2>, y_rz = <1e5,1,1> } }]
  masses = [{ where = 'x >= <0.4,0,1>', mass = <1.5,1,0>, inertia = [<1e-3,1,2>, <2e-3,1,2>, <2e-3,1,2>], offset = [<0.02,0,1>, 0, 0] }]
  foundations = [{ where = 'z <= 0 && x <= <0.13,0,1>', normal = <1e9,1,-2> }]
  added_masses = [{ where = 'y <= 0', mass = <20,1,-2> }]
)";

TEST_F(UnitsOfStudies, AStructureGivesTheSameResultsInEverySystem) {
  RandomStream random(16, "units");
  expect_one_solution(random_bar(random, "modal") + held_bar + R"([outputs]
    f1 = { quantity = 'frequency', mode = 1 }
    f3 = { quantity = 'frequency', mode = 3 }
    m = { quantity = 'mass' })",
                      {{"f1", {0, 0}}, {"f3", {0, 0}}, {"m", {1, 0}}}, 1e-6);
  expect_one_solution(random_bar(random, "static") + held_bar + R"(
    gravity = [0, 0, <-9.81,0,1>]
    temperature = '30 * z / <0.02,0,1>'
    loads = [{ where = 'y <= 0', pressure = <2e4,1,-1> }, { where = 'x >= <0.4,0,1>', force = [0, 0, <-90,1,1>] }]
    [outputs]
    u = { quantity = 'displacement', at = [<0.4,0,1>, 0, 0] }
    s = { quantity = 'stress_xx', at = [<0.22,0,1>, 0, 0] }
    r = { quantity = 'reaction_moment_y' })",
                      {{"u", {0, 1}}, {"s", {1, -1}}, {"r", {1, 2}}}, 1e-6);
}

const std::string warmed_bar = R"(
  order = 1
  duration = 200
  initial_temperature = 400
  boundaries = [{ where = 'x <= 0', flux = 'q * <1e5,1,0>' }, { name = 'air', where = 'z <= 0', ambient = 20, emissivity = 0.8, convection = <30,1,0> }]
  sources = [{ power = <150,1,2> }]
  [inputs]
  q = { range = [0.5, 2] }
  [outputs]
  hot = { quantity = 'temperature', at = [0, 0, 0] }
  lost = { quantity = 'heat_flow', of = 'air' }
  gone = { quantity = 'energy', of = 'air' }
)";

TEST_F(UnitsOfStudies, AHeatModelGivesTheSameResultsInEverySystem) {
  RandomStream random(17, "units");
  expect_one_solution(random_bar(random, "heat") + warmed_bar,
                      {{"hot", {0, 0}}, {"lost", {1, 2}}, {"gone", {1, 2}}}, 1e-5);
  expect_one_solution(random_bar(random, "heat") + R"(
    order = 1
    duration = 20
    initial_temperature = 20
    [[model.induction]]
    where = '1'
    frequency = 3000
    resistivity = <1e-6,1,3>
    travel = '<0.002,0,1> * t'
    coils = [{ start = <0.1,0,1>, length = <0.2,0,1>, power = <2e4,1,2> }]
    [outputs]
    skin = { quantity = 'temperature', at = [<0.2,0,1>, 0, 0] })",
                      {{"skin", {0, 0}}}, 1e-4);
}

TEST_F(UnitsOfStudies, ReducedModelsGiveTheSameResultsInEverySystem) {
  RandomStream random(18, "units");
  const auto ask = [&](const std::string& question) {
    return [&, question] {
      json_of("run s.toml --ranks 1");
      return json_of("predict s " + question);
    };
  };
  expect_one_answer(random_bar(random, "heat") + warmed_bar +
                        "[reduced]\ntype = 'stepping'\ndriven = ['q']\n[design]\npoints = 6",
                    {{"hot", {0, 0}}, {"lost", {1, 2}}}, 2e-3, ask("--set q=1.2 --after 100"));
  expect_one_answer(random_bar(random, "dynamic") + held_bar + R"(
    duration = '50 ms'
    damping = { ratio = '5 %', frequencies = [30, 300] }
    loads = [{ where = 'x >= <0.4,0,1>', force = [0, 0, 'F'] }]
    [inputs]
    F = { range = [0, 1], unit = 'kN' }
    [outputs]
    u = { quantity = 'displacement_z', at = [<0.4,0,1>, 0, 0] }
    [reduced]
    type = 'modal'
    band = '0.4 kHz')",
                    {{"u", {0, 1}}}, 1e-4, ask("--set F=0.1 --after 0.01"));
}

TEST_F(UnitsOfStudies, ShowsTheBodyAndConvertsTheLengthsOfAScript) {
  write_file(scratch.path() / "s.toml", R"(
    inputs.L = { range = [400, 600], unit = 'mm' }
    outputs.m = { quantity = 'mass' }
    design.points = 4
    [model]
    type = 'modal'
    geometry = 'bar.geo'
    parameters = { a = 'L', b = '4 cm' }
    materials = [{ youngs_modulus = '70 GPa', poisson_ratio = 0.3, density = '2.7 g/cm3' }])");
  const std::string shown = "the body measures 0.5 x 0.04 x 0.02 m and weighs 1.08 kg";
  const auto solved = fieldcast("solve s.toml --set L=600 --json");
  EXPECT_THAT(solved.errors, HasSubstr(shown));
  EXPECT_NEAR(solved.json()["outputs"]["m"], 2700 * 0.6 * 0.04 * 0.02, 1e-9);
  EXPECT_THAT(fieldcast("run s.toml --ranks 1").errors, HasSubstr(shown));

  // The journal's results were for millimetres, and do not answer for another unit.
  write_file(scratch.path() / "s.toml", replaced(text_of("s.toml"), "'mm'", "'0.1 mm'"));
  json_of("run s.toml --ranks 1");
  EXPECT_NEAR(json_of("predict s --set L=500")["outputs"]["m"]["mean"], 0.108, 1e-3);
}

TEST_F(UnitsOfStudies, BareNumbersThatNothingRealHasAreRefusedAndStatedOnesBelieved) {
  EXPECT_THAT(refusal_of("youngs_modulus = 68900, density = 2.7e-9"), HasSubstr("mm-t-s"));
  EXPECT_THAT(refusal_of("youngs_modulus = 114, density = 4430"), HasSubstr("\"114 GPa\""));
  EXPECT_THAT(refusal_of("youngs_modulus = 2300, density = 1040"), HasSubstr("MPa"));
  EXPECT_THAT(refusal_of("youngs_modulus = 29e6, density = 7.3e-4"), HasSubstr("in-lbf-s"));
  EXPECT_THAT(refusal_of("youngs_modulus = 2e11, density = 7.85"), HasSubstr("g/cm^3"));
  EXPECT_THAT(refusal_of("youngs_modulus = 29e6, density = 7850"), HasSubstr("psi"));
  const std::string steel = "youngs_modulus = 2e11, density = 7850";
  const std::string huge = "parameters = { a = 400, b = 30, c = 20 }\n";
  EXPECT_THAT(refusal_of(steel, huge), HasSubstr("length_unit = \"mm\""));
  EXPECT_THAT(refusal_of(steel, "mesh_size = 5"), HasSubstr("\"5 mm\""));

  EXPECT_EQ(refusal_of(steel, huge + "length_unit = 'm'"), "");
  EXPECT_EQ(refusal_of("youngs_modulus = '2300 Pa', density = 1040"), "");
  EXPECT_EQ(refusal_of("youngs_modulus = 6e4, density = 1000"), "");
  EXPECT_EQ(refusal_of("youngs_modulus = 1e16, density = 7850"), "");
}

}  // namespace
}  // namespace fieldcast::test
