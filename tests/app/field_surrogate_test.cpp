#include "core/table.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

/// A rod that is heated at one end and held at 20 C at the other.
class PublishedFields : public ProgramTest {
 protected:
  void write_study(const std::string& model, const std::string& rest) {
    scratch.write("rod.geo", R"(
      DefineConstant[length = 1];
      Point(1) = {0, 0, 0};
      l[] = Extrude {0, 0.1, 0} { Point{1}; Layers{1}; };
      s[] = Extrude {0, 0, 0.1} { Curve{l[1]}; Layers{1}; Recombine; };
      v[] = Extrude {length, 0, 0} { Surface{s[1]}; Layers{8}; Recombine; };
      Physical Volume("rod") = {v[1]};
      Physical Surface("cold") = {s[1]};
      Physical Surface("hot") = {v[0]};
    )");
    scratch.write("rod.toml", R"(
      name = "rod"
      inputs = { flux = { range = [0, 4000] }, length = { range = [0.9, 1.1] } }
      outputs = { hottest = { quantity = "max_temperature" } }
      [model]
      type = "heat"
      geometry = "rod.geo"
      parameters = { length = "length" }
      order = 1
      materials = [{ conductivity = 50, specific_heat = 500, density = 10 }]
      boundaries = [{ on = "cold", temperature = 20 }, { on = "hot", flux = "flux" }]
    )" + model + "\n" + rest);
  }

  /// Checks the last frame of a table against the steady state, on a rod 1.05 m long.
  void expect_steady(const std::string& file, double flux, double tolerance) {
    TableReader table(scratch.path() / file);
    const auto value = [&](const char* name) { return table.number(table.column(name)); };
    double length = 0;
    while (table.next()) {
      if (table.find("time") && value("time") < 2000) continue;
      EXPECT_NEAR(value("temperature"), 20 + flux * value("x") / 50, tolerance);
      EXPECT_LT(value("temperature_sd"), 10 * tolerance);
      length = std::max(length, value("x"));
    }
    EXPECT_NEAR(length, 1.05, 1e-4);
  }
};

TEST_F(PublishedFields, ASurrogateGivesItsOutputsAndItsField) {
  write_study("", "[reduced]\ntype = 'field'\nmodes = 5\n[design]\npoints = 12");
  const auto run = fieldcast("run rod.toml --ranks 1");
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("5 modes were asked for, but the runs hold only 1"));
  EXPECT_THAT(run.output, HasSubstr("temperature, in 1 modes: held-out error at most"));
  const std::string point = " rod --set flux=3000 --set length=1.05";
  EXPECT_NEAR(json_of("predict" + point)["outputs"]["hottest"]["mean"], 83, 0.05);
  EXPECT_EQ(json_of("field" + point + " --to a.csv")["frames"], 1);
  expect_steady("a.csv", 3000, 0.05);
  EXPECT_EQ(fieldcast("field" + point + " --to a.vtu").status, 0);
  EXPECT_THAT(text_of("a.vtu"),
              AllOf(HasSubstr(R"(NumberOfCells="8")"), HasSubstr("temperature_sd")));

  EXPECT_EQ(fieldcast("field rod --set flux=5000 --set length=1 --to b.csv").status, 3);
  EXPECT_EQ(text_of("b.csv"), "");
  EXPECT_THAT(fieldcast("field rod --set flux=1 --to b.csv").errors,
              HasSubstr("'length' is missing"));
  EXPECT_THAT(fieldcast("field" + point + " --to b.txt").errors,
              HasSubstr("End it in .vtu or .csv"));
}

TEST_F(PublishedFields, ASteppingModelFollowsATableOfInputs) {
  write_study("duration = 300\ninitial_temperature = 20",
              "[reduced]\ntype = 'stepping'\ndriven = ['flux']\n[design]\npoints = 3");
  const auto run = fieldcast("run rod.toml --ranks 2");
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("the temperature error was at most"));
  scratch.write("flux.csv", "time,flux\n0,3500\n500,1000\n");
  const std::string history = " rod --set length=1.05 --assumed flux.csv --horizon 2000";
  EXPECT_NEAR(json_of("simulate" + history)["outputs"]["hottest"]["mean"], 41, 0.2);
  EXPECT_EQ(json_of("field" + history + " --every 800 --to a.csv")["frames"], 4);
  expect_steady("a.csv", 1000, 0.2);
  EXPECT_EQ(fieldcast("field" + history + " --every 1000 --to a.vtu").status, 0);
  EXPECT_THAT(text_of("a.pvd"), HasSubstr(R"(timestep="2000" file="a-0002.vtu")"));

  scratch.write("state.json", json_of("simulate" + history).dump());
  EXPECT_EQ(fieldcast("field rod --set length=1.05 --state state.json --to b.csv").status, 0);
  expect_steady("b.csv", 1000, 0.2);

  scratch.write("rod.toml", replaced(text_of("rod.toml"), "[design]", "tolerance = 1\n[design]"));
  const auto again = fieldcast("run rod.toml");
  EXPECT_THAT(again.output, HasSubstr("rod@2 is published"));
  EXPECT_THAT(again.errors, HasSubstr("holds 6 of the 6 points already"));
}

}  // namespace
}  // namespace fieldcast::test
