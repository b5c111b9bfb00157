#include <cmath>

#include "tests/app/deck_fixture.hpp"

namespace fieldcast::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class HeatedDecks : public Decks {
 protected:
  /// The bar of hexahedra(), which is 8 long, with these further properties.
  static std::string bar(const std::string& type, const std::string& properties) {
    return replaced(hexahedra(type, 0), "*DENSITY", properties + "*DENSITY") +
           "*NSET, NSET=ALL, ELSET=BAR\n";
  }
  static std::string steady(const std::string& loads) {
    return "*STEP\n*HEAT TRANSFER, STEADY STATE\n" + loads + "*END STEP\n";
  }
  [[nodiscard]] double temperature_of(const std::string& node, int step = 1) const {
    TableReader table(scratch.path() / "nodes.csv");
    while (table.next())
      if (table.number(0) == step && table.text(1) == node) return table.number(8);
    throw std::out_of_range(node);
  }
};

TEST_F(HeatedDecks, EachSteadyStepKeepsOrReplacesTheLoadsBeforeIt) {
  const auto solved =
      solve("bar.inp", bar("C3D20R", "*CONDUCTIVITY\n2.\n") +
                           steady("*BOUNDARY\nROOT, 11, 11, 300.\n*DSFLUX\nEND, S, 5.\n") +
                           steady("*DFLUX\nBAR, BF, 3.\n") +
                           steady("*DFLUX, OP=NEW\n*DSFLUX, OP=NEW\n*FILM\n4, F4, 400., .25\n"));
  EXPECT_EQ(solved["status"], "ok");
  EXPECT_NEAR(temperature_of("101"), 300 + 5.0 * 1 / 2, 1e-5);
  EXPECT_NEAR(temperature_of("801", 2), 300 + 5.0 * 8 / 2 + 3.0 * 64 / 4, 1e-5);
  // The bar and the film have equal resistances.
  EXPECT_NEAR(solved["cases"][2]["max_temperature"], 350, 1e-5);
}

TEST_F(HeatedDecks, RadiationAndATableAreOnTheDecksOwnScale) {
  solve("bar.inp", bar("C3D8", "*CONDUCTIVITY\n1., 0.\n3., 1000.\n") +
                       "*PHYSICAL CONSTANTS, ABSOLUTE ZERO=-460., STEFAN BOLTZMANN=2e-9\n" +
                       steady("*BOUNDARY\nROOT, 11, 11, 900.\n*SRADIATE\nEND, R, 40., .5\n"));
  const double end = temperature_of("801");
  const auto potential = [](double temperature) { return temperature * (1 + temperature / 1000); };
  EXPECT_NEAR((potential(900) - potential(end)) / 8,
              1e-9 * (std::pow(end + 460, 4) - std::pow(500, 4)), 0.01);
}

TEST_F(HeatedDecks, ATransientFollowsItsAmplitudeAndItsBoundNumbers) {
  scratch.write("bar.inp", bar("C3D8", "*CONDUCTIVITY\n2.\n*SPECIFIC HEAT\n5.\n") +
                               "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, 20.\n"
                               "*AMPLITUDE, NAME=RISE\n0., 0., 4., 1.\n"
                               "*STEP\n*HEAT TRANSFER\n.1, 10.\n"
                               "*DFLUX, AMPLITUDE=RISE\nBAR, BF, 30.\n*END STEP\n");
  json_of("import bar.inp --to bar.toml --vary 'MATERIAL M C'");
  EXPECT_NEAR(json_of("solve bar.toml --set material_m_c=4")["outputs"]["hottest"],
              20 + 30 * (2 + 6) / (3.0 * 4), 1e-3);
}

TEST_F(HeatedDecks, WhatAHeatStepCannotDoIsRefused) {
  scratch.write("bar.inp", bar("C3D8", "*CONDUCTIVITY\n2.\n*EXPANSION\n1e-5\n") +
                               steady("*CFLUX\n1, 11, 3.\n*RADIATE\n1, R1CR,, 1.\n") +
                               "*STEP\n*HEAT TRANSFER\n*END STEP\n*STEP\n*STATIC\n*END STEP\n");
  EXPECT_THAT(fieldcast("solve bar.inp").errors,
              AllOf(HasSubstr("*CFLUX"), HasSubstr("R1CR"), HasSubstr("the initial state"),
                    HasSubstr("specific heat"), HasSubstr("temperatures of a heat step")));
}

TEST_F(HeatedDecks, NodalTemperaturesNeedNoFormula) {
  solve("bar.inp", bar("C3D8", "*EXPANSION\n1e-3\n") +
                       "*NSET, NSET=HOT\n201, 203, 221, 223\n*STEP\n*STATIC\n*BOUNDARY\n"
                       "ROOT, 1, 3\nALL, 2, 3\n*TEMPERATURE\nHOT, 50.\n*END STEP\n");
  EXPECT_NEAR(motions_of("801")[0], 1e-3 * 50 * 2, 1e-8);
}

TEST_F(HeatedDecks, ElasticityAndExpansionFollowTheirTables) {
  solve("bar.inp", replaced(bar("C3D8", "*EXPANSION, ZERO=-50.\n1e-3, 0.\n3e-3, 200.\n"),
                            "1200., 0", "1200., 0., 0.\n400., 0., 200.") +
                       "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nALL, 50.\n*STEP\n*STATIC\n"
                       "*BOUNDARY\nROOT, 1, 3\nALL, 2, 3\n*TEMPERATURE\nALL, 150.\n"
                       "*DSLOAD\nEND, P, -6.\n*END STEP\n");
  EXPECT_NEAR(motions_of("801")[0], 8 * (2.5e-3 * 200 - 1.5e-3 * 100 + 6.0 / 600), 1e-7);
}

}  // namespace
}  // namespace fieldcast::test
