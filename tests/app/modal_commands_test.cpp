#include <cmath>
#include <numbers>

#include "tests/app/program.hpp"

namespace fieldcast::test {
namespace {

/// A column of 1 m and 0.1 m square, with 1 t on top: 1e-9 m/N, and 159 Hz if it had no mass
/// itself.
const std::string column_study = R"(
  name = "column"
  inputs.push = { range = [-1e4, 1e4], nominal = 5e3 }
  [model]
  type = "dynamic"
  geometry = "column.geo"
  duration = 1
  time_step = 1
  initial_state = "equilibrium"
  damping.mass = 100
  materials = [{ youngs_modulus = 1e11, poisson_ratio = 0, density = 1 }]
  supports = [{ where = "z < 1e-6", fix = "z" }, { where = "z > -1", fix = "xy" }]
  masses = [{ where = "z > 0.999", mass = 1000 }]
  loads = [{ where = "z > 0.999", force = [0, 0, "push"] }]
  [outputs]
  top = { quantity = "displacement_z", at = [0, 0, 1] }
  foot = { quantity = "strain", at = [0, 0, 0.2], direction = [0, 0, 1] }
  [reduced]
  type = "modal"
  band = 300
)";

class ModalCommands : public ProgramTest {
 protected:
  ModalCommands() {
    scratch.write("column.geo",
                  "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 0.1, 0.1, "
                  "1};\nMesh.MeshSizeMin = 0.2;\n");
    scratch.write("column.toml", column_study);
  }
};

TEST_F(ModalCommands, RunPublishesOnceAndSolveStaysTheFullModel) {
  EXPECT_GT(json_of("run column.toml --dry-run")["unknowns"], 0);
  EXPECT_FALSE(exists(scratch.path() / "column.run"));
  const auto first = json_of("run column.toml --ranks 2");
  EXPECT_EQ(first["version"], 1);
  EXPECT_EQ(first["points"], Json({{"ok", 1}, {"failed", 0}}));
  EXPECT_THAT(read_file(first["results"].get<std::string>()), HasSubstr("point,push,status"));
  EXPECT_EQ(json_of("inspect column")["kind"], "modal");

  const auto again = fieldcast("run column.toml");
  EXPECT_THAT(again.output, HasSubstr("column@1 was published already"));
  EXPECT_THAT(again.errors, testing::Not(HasSubstr("Finding")));
  EXPECT_NEAR(json_of("solve column.toml")["outputs"]["top"].get<double>(), 5e-6, 1e-12);

  scratch.write("column.toml", replaced(column_study, "band = 300", "band = 1e6\nmodes = 1"));
  const auto missed = fieldcast("run column.toml");
  EXPECT_EQ(missed.status, 1);
  EXPECT_THAT(missed.errors, HasSubstr("version 2 is not made current"));
  EXPECT_EQ(json_of("inspect column")["version"], 1);

  scratch.write("column.toml", column_study + "tolerence = 0.1");
  EXPECT_THAT(fieldcast("run column.toml").errors, HasSubstr("Did you mean 'tolerance'?"));
}

TEST_F(ModalCommands, ResponseSenseAndPlaceAnswerFromTheArtifact) {
  json_of("run column.toml");
  const auto resonance = json_of("response column --frequency 159.1547")["outputs"]["top"]["push"];
  EXPECT_NEAR(resonance["magnitude"][0].get<double>(), 1e-8, 1e-12);
  EXPECT_NEAR(resonance["phase"][0].get<double>(), -90, 0.01);
  EXPECT_THAT(fieldcast("response column --points 2").output, HasSubstr("\nfoot,push,300,"));
  EXPECT_EQ(fieldcast("response column --to 301").status, 3);

  const auto sensed = json_of("sense column --set foot=4e-6 --noise foot=1e-9 --vtu now.vtu");
  EXPECT_NEAR(sensed["outputs"]["top"]["mean"].get<double>(), 4e-6, 1e-9);
  EXPECT_THAT(text_of("now.vtu"), HasSubstr("von_mises_sd"));
  scratch.write("log.csv", "Time;FOOT;other\n0,5;1e-6;7\n1,5;;7\n");
  const auto table = fieldcast("sense column --readings log.csv");
  EXPECT_THAT(table.output, AllOf(HasSubstr("time,top,top_sd,foot,foot_sd,status,reason\n0.5,9.99"),
                                  HasSubstr("\n1.5,,,,,refused,")));
  EXPECT_THAT(table.errors, HasSubstr("'other' is not a gauge"));
}

class LifetimeCommand : public ProgramTest {
 protected:
  LifetimeCommand() {
    std::string runs = "wind,waves,damage\n";
    for (int wind = 0; wind < 4; ++wind)
      for (int waves = 0; waves < 4; ++waves)
        runs += fmt::format("{},{},{}\n", wind, waves, 1e-6 * (1 + wind + 2 * waves));
    scratch.write("runs.csv", runs);
    json_of("fit runs.csv --output damage --type polynomial --degree 1 --to weld.fcast");
  }

  Outcome at_site(const std::string& table, const std::string& options = "") {
    scratch.write("site.csv", table);
    return fieldcast("lifetime weld.fcast --table site.csv --seconds 3600 --years 2 --json " +
                     options);
  }
};

TEST_F(LifetimeCommand, SumsTheDamageOfEachStateOverItsHours) {
  for (const auto* table :
       {"wind,waves,hours\n1,1,2191.5\n2,3,6574.5\n9,9,0\n", "wind,waves,count\n1,1,1\n2,3,3\n",
        "wind,waves,percent\n1,1,25\n2,3,75\n"})
    EXPECT_NEAR(at_site(table).json()["damage"]["mean"].get<double>(),
                2 * (4e-6 * 2191.5 + 9e-6 * 6574.5), 1e-5);
  const auto half = at_site("wind,probability\n1,0.5\n", "--set waves=0");
  EXPECT_NEAR(half.json()["life"].get<double>(), 1 / (2e-6 * 4383), 0.1);
  EXPECT_THAT(half.errors, HasSubstr("covers 50% of the time"));
  EXPECT_EQ(half.json()["status"], "uncertain");
  EXPECT_THAT(at_site("wind,waves,percent\n1,1,0.25\n2,3,0.75\n").errors,
              HasSubstr("Name it 'probability'"));
}

TEST_F(LifetimeCommand, AStateOutsideTheDomainRefusesTheSum) {
  const auto storm = at_site("wind,waves,probability\n1,1,0.99\n1,8,0.01\n");
  EXPECT_EQ(storm.status, 3);
  EXPECT_FALSE(storm.json().contains("damage"));
  EXPECT_THAT(storm.output,
              HasSubstr("1% of the time lies outside the surrogate's domain: on line 3"));
  EXPECT_THAT(at_site("wind,waves,probability\n1,1,99\n").errors, HasSubstr("sums to 99"));
  EXPECT_THAT(at_site("wind,probability\n1,1\n").errors, HasSubstr("lacks a column 'waves'"));
}

}  // namespace
}  // namespace fieldcast::test
