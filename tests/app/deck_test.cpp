#include <fmt/ranges.h>

#include <numbers>

#include "tests/app/deck_fixture.hpp"

namespace fieldcast::test {
namespace {

using std::numbers::pi;

const std::string one_static_case = "SOL 101\nCEND\nSPC=1\nLOAD=1";
const std::string modal_case = "SOL 103\nCEND\nSPC=1\nMETHOD=1";

/// A cantilever along x, 2 long, from the node 1 to the node `cells` + 1. E I is 3000 along y.
std::string bar_deck(int cells, const std::string& density = "0.") {
  std::string bulk = fmt::format(
      "MAT1,1,1.+6,,.25,{}\nPBAR,1,1,.5,3.-3,2.-3,1.-3\nSPC1,1,123456,1\nGRID,1,,0.,0.,0.\n",
      density);
  for (int i = 1; i <= cells; ++i)
    bulk += fmt::format("GRID,{1},,{2:#g},0.,0.\nCBAR,{0},1,{0},{1},0.,1.,0.\n", i, i + 1,
                        2.0 * i / cells);
  return bulk;
}

TEST_F(Decks, EachSubcaseOfACantileverIsExact) {
  solve_nastran(
      "SOL 101\nCEND\nSPC=1\nSUBCASE 10\nLOAD=1\nSUBCASE 20\nLOAD=2\nSUBCASE 30\nLOAD=1\nSPC=2",
      bar_deck(2) + "FORCE,1,2,,9.,0.,1.,0.\nMOMENT,2,3,,4.,0.,1.,0.\nSPC1,2,123456,1,3");
  EXPECT_NEAR(motions_of("2")[1], 9.0 / 3 / 3000, 1e-6);
  EXPECT_NEAR(motions_of("3", 2)[4], 4.0 * 2 / 2000, 1e-10);
  EXPECT_NEAR(motions_of("2", 3)[1], 9.0 * 8 / 192 / 3000, 1e-7);
}

TEST_F(Decks, DisplacementsAreInEachNodesOwnAxes) {
  solve_nastran(one_static_case,
                replaced(bar_deck(1), "2.00000,0.,0.", "2.,0.,0.,5") +
                    "CORD2R,5,,0.,0.,0.,0.,0.,1.\n,0.,1.,0.\nFORCE,1,2,,9.,0.,1.,0.");
  EXPECT_NEAR(motions_of("2")[0], 9.0 * 8 / 3 / 3000, 1e-6);
}

TEST_F(Decks, AMassOnARigidArmHasOnlyThreeModes) {
  const auto solved =
      solve_nastran(modal_case, bar_deck(1) +
                                    "GRID,9,,3.,0.,0.\nRBE2,5,2,123456,9\nCONM2,6,9,,8.\n"
                                    "PARAM,WTMASS,.5\nEIGRL,1,,,10");
  // Under a force at its end, an arm of 1 on a beam of 2 deflects by (27 - 1) / 3 E I.
  const auto hertz = [](double stiffness) { return std::sqrt(stiffness / 4) / (2 * pi); };
  const auto frequencies = solved["cases"][0]["frequencies"].get<std::vector<double>>();
  EXPECT_THAT(frequencies,
              testing::Pointwise(testing::DoubleNear(1e-3),
                                 {hertz(6000.0 / 26), hertz(9000.0 / 26), hertz(2.5e5)}));
  EXPECT_DOUBLE_EQ(solved["mass"], 8);
}

TEST_F(Decks, TheBandOfALumpedMassHoldsTheTrueFrequency) {
  const double exact = 3.51602 / (2 * pi * 4) * std::sqrt(2000 / 0.5);
  const auto coarse = solve_nastran(modal_case, bar_deck(1, "1.") + "EIGRL,1,,,1");
  EXPECT_NEAR(coarse["cases"][0]["frequencies"][0], std::sqrt(3 * 2000.0 / 8 / 0.5) / (2 * pi),
              1e-3);
  EXPECT_EQ(coarse["status"], "uncertain");
  const auto fine = solve_nastran(modal_case, bar_deck(8, "1.") + "EIGRL,1,,,1")["cases"][0];
  EXPECT_NEAR(fine["frequencies"][0], exact, fine["frequency_errors"][0]);
  EXPECT_LT(fine["frequency_errors"][0], 0.05 * exact);
}

TEST_F(Decks, ABandOfFrequenciesGivesAllItsModesAndNoOthers) {
  const auto all =
      solve_nastran(modal_case, bar_deck(20, "1.") + "EIGRL,1,,,50")["cases"][0]["frequencies"];
  const double low = all[2].get<double>() * 1.001, high = all[40].get<double>() * 1.0001;
  const auto some =
      solve_nastran(modal_case, bar_deck(20, "1.") + fmt::format("EIGRL,1,{:#g},{:#g}", low, high));
  ASSERT_EQ(some["cases"][0]["frequencies"].size(), 38);
  EXPECT_NEAR(some["cases"][0]["frequencies"][0], all[3], 1e-4);
}

TEST_F(Decks, APlaneTrussNeedsNoSupportsAcrossItsPlane) {
  const std::string truss =
      "MAT1,1,100.,,.3\nGRID,1,,0.,0.,0.\nGRID,2,,6.,4.8,6.4\nGRID,3,,0.,4.8,6.4\n"
      "CONROD,1,1,2,1,2.\nCONROD,2,3,2,1,2.\nSPC1,1,123,1,3\n";
  solve_nastran(one_static_case, truss + "FORCE,1,2,,10.,1.,0.,0.");
  EXPECT_NEAR(motions_of("2")[0], 10.0 * 6 / 200, 1e-9);
  scratch.write("model.bdf", replaced(text_of("model.bdf"), "10.,1.,0.,0.", "10.,0.,1.,0."));
  EXPECT_THAT(fieldcast("solve model.bdf").errors,
              HasSubstr("loads node 2 in a direction in which nothing holds it"));
}

TEST_F(Decks, AScalarSpringHasNoLeverAndAnAverageSharesALoad) {
  solve_nastran(one_static_case,
                bar_deck(2) + "GRID,7,,5.,0.,0.\nCELAS2,8,50.,3,2,7,2\nFORCE,1,7,,9.,0.,1.,0.");
  EXPECT_NEAR(motions_of("7")[1], 9.0 * 8 / 3 / 3000 + 9.0 / 50, 1e-6);
  solve_nastran(one_static_case,
                bar_deck(2) + "GRID,7,,1.5,0.,0.\nRBE3,8,,7,1,1.,123,2,3\nFORCE,1,7,,10.,1.,0.,0.");
  EXPECT_NEAR(motions_of("7")[0], (10 + 2.5) / 5e5, 1e-12);
}

TEST_F(Decks, APinLiesAtTheEndOfAnOffset) {
  solve_nastran(one_static_case,
                "MAT1,1,1.+6,,.25\nPBAR,1,1,.5,3.-3,2.-3,1.-3\nGRID,1,,0.,0.,0.\nGRID,2,,2.,0.,0."
                "\nSPC1,1,123456,1\nSPC1,1,23456,2\n"
                "CBAR,1,1,1,2,0.,1.,0.\n,56,56,0.,.3,0.,0.,.3,0.\nFORCE,1,2,,10.,1.,0.,0.");
  EXPECT_NEAR(motions_of("2")[0], 10.0 * 2 / 5e5, 1e-12);
}

TEST_F(Decks, ANodeThatOnlyASpringHoldsCountsAndCanBeRead) {
  const auto solved =
      solve_nastran(one_static_case,
                    bar_deck(2) + "GRID,7,,2.,0.,0.\nCELAS2,8,50.,3,2,7,2\nFORCE,1,7,,9.,0.,1.,0.");
  EXPECT_NEAR(solved["cases"][0]["displacement"], 0.188, 1e-6);
  scratch.write("tip.toml", R"(
    model.deck = "model.bdf"
    outputs.beam = { quantity = "displacement_y", node = 3 }
    outputs.beyond = { quantity = "displacement_y", node = 7 })");
  const auto outputs = json_of("solve tip.toml --json")["outputs"];
  EXPECT_NEAR(outputs["beam"], 0.008, 1e-6);
  EXPECT_NEAR(outputs["beyond"], 0.188, 1e-6);
}

TEST_F(Decks, AMassOnASpringResonates) {
  const auto solved =
      solve_nastran("SOL 108\nCEND\nSPC=1\nDLOAD=1\nFREQ=1",
                    bar_deck(1) +
                        "GRID,7,,0.,0.,0.\nCELAS2,8,50.,1,2,7,2\nCONM2,9,7,,2.\nPARAM,G,.04\n"
                        "RLOAD1,1,2,,,1.\nDAREA,2,7,2,3.\nFREQ,1,.7957747");
  EXPECT_NEAR(solved["cases"][0]["displacement"], 3.0 / 50 / 0.04, 1e-4);
}

TEST_F(Decks, AFreeStraightBarNeedsNoInertiaInTwist) {
  const auto solved =
      solve_nastran("SOL 103\nCEND\nMETHOD=1", bar_deck(20, "1.") + "EIGRL,1,,,8")["cases"][0];
  EXPECT_NEAR(solved["frequencies"][0], 22.3733 / (2 * pi * 4) * std::sqrt(2000 / 0.5),
              solved["frequency_errors"][0]);
  EXPECT_LT(solved["frequency_errors"][0], 2);
}

TEST_F(Decks, APressureActsAlongAShellsNormalWhicheverWayItsNodesRun) {
  const std::string plate =
      "MAT1,1,1.2+7,,0.\nPSHELL,1,1,.01,1,,1\nGRID,1,,0.,0.,0.\nGRID,2,,1.,0.,0.\nGRID,3,,1.,1.,0."
      "\n"
      "GRID,4,,0.,1.,0.\nSPC1,1,123456,1,4\nPLOAD4,1,1,1.\n";
  solve_nastran(one_static_case, plate + "CQUAD4,1,1,1,2,3,4");
  EXPECT_NEAR(motions_of("2")[2], 1.0 / 8, 1e-3);
  solve_nastran(one_static_case, plate + "CQUAD4,1,1,4,3,2,1");
  EXPECT_NEAR(motions_of("2")[2], -1.0 / 8, 1e-3);
}

TEST_F(Decks, EveryHexahedronTakesAUniformStressExactly) {
  for (const auto* type : {"C3D8", "C3D8I", "C3D20", "C3D20R"}) {
    const auto solved = solve(
        "bar.inp", hexahedra(type, 0) +
                       "*BOUNDARY\nROOT, 1, 3\n*STEP\n*STATIC\n*DSLOAD\nEND, P, 3.\n*END STEP\n");
    EXPECT_NEAR(motions_of("801")[0], -3.0 * 8 / 1200, 1e-8) << type;
    EXPECT_NEAR(solved["mass"], 24, 1e-10) << type;
  }
}

TEST_F(Decks, IncompatibleModesAndSerendipityCellsBendExactly) {
  for (const auto* type : {"C3D8I", "C3D20"}) {
    solve("bar.inp", hexahedra(type, 0) +
                         "*NODE\n999, 8., .5, 0.\n*COUPLING, REF NODE=999, SURFACE=END, CONSTRAINT "
                         "NAME=C\n*KINEMATIC\n1, 6\n"
                         "*BOUNDARY\nROOT, 1, 3\n*STEP\n*STATIC\n*CLOAD\n999, 5, 2.\n*END STEP\n");
    EXPECT_NEAR(motions_of("999")[4], 2.0 * 8 / 100, 1e-7) << type;
    EXPECT_NEAR(motions_of("801")[2], -2.0 * 32 / 100, 1e-7) << type;
  }
}

TEST_F(Decks, OneLinearCellBetweenConstraintsIsNotExact) {
  const auto solved = solve_nastran(one_static_case,
                                    "GRID,1,,0.,0.,0.\nGRID,2,,1.,0.,0.\nGRID,3,,0.,1.,0.\nGRID,4,,"
                                    "0.,0.,5.\nGRID,5,,1.,0.,5.\nGRID,6,,0.,1.,5.\n"
                                    "CPENTA,1,1,1,2,3,4,5,6\nPSOLID,1,1\nMAT1,1,1.+6,,0.\nSPC1,1,"
                                    "123,1,2,3\nRBE2,2,4,123,5,6\nFORCE,1,4,,1.,1.,0.,0.");
  EXPECT_EQ(solved["status"], "uncertain");
}

TEST_F(Decks, AllThatIsUnsupportedIsListedAtOnce) {
  scratch.write("model.bdf", one_static_case +
                                 "\nBEGIN BULK\nCGAP,7,1,1,2\nCGAP,8,1,1,2\nCSHEAR,9,1,1,2,3,4\n" +
                                 bar_deck(2) + "FORCE,1,2,,9.,0.,1.,0.\nENDDATA\n");
  const auto outcome = fieldcast("solve model.bdf");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("model.bdf:6: CGAP (2 times)"),
                                    HasSubstr("model.bdf:8: CSHEAR (once)")));
}

TEST_F(Decks, ABoundNumberFollowsItsInputThroughACampaign) {
  scratch.write("bar.inp", hexahedra("C3D8I", 0.2) +
                               "*BOUNDARY\nROOT, 1, 3\n*STEP\n*FREQUENCY\n3\n*END STEP\n");
  json_of(
      "import bar.inp --to bar.toml --vary 'material m nu' --vary 'MATERIAL M E' --spread 0.9 "
      "--json");
  EXPECT_THAT(fieldcast("import bar.inp --to bar.toml").errors, HasSubstr("exists already"));
  json_of("run bar.toml --json");
  const auto predicted =
      json_of("predict bar --set material_m_e=600 --set material_m_nu=0.33 --json");
  const auto edited = solve("edited.inp", replaced(text_of("bar.inp"), "1200., 0.2", "600., 0.33"));
  const double expected = edited["cases"][0]["frequencies"][0];
  EXPECT_NEAR(
      json_of(
          "solve bar.toml --set material_m_e=600 --set material_m_nu=0.33 --json")["outputs"]["f1"],
      expected, 1e-7 * expected);
  EXPECT_NEAR(predicted["outputs"]["f1"]["mean"], expected, 2e-4 * expected);
}

TEST_F(Decks, AStudyAddsItsOwnEntriesAndReadsANode) {
  scratch.write("bar.inp",
                hexahedra("C3D20R", 0) +
                    "*BOUNDARY\nROOT, 1, 3\n*STEP\n*STATIC\n*DSLOAD\nEND, P, 3.\n*END STEP\n");
  scratch.write("bar.toml", R"(
    [model]
    deck = "bar.inp"
    loads = [{ on = "END", force = [5, 0, 0] }]
    [outputs]
    tip = { quantity = "displacement_x", node = 801 }
    held = { quantity = "reaction_x", on = "ROOT" }
    stress = { quantity = "stress_xx", region = "BAR" })");
  const auto outputs = json_of("solve bar.toml --json --ranks 2")["outputs"];
  EXPECT_NEAR(outputs["tip"], 2.0 * 8 / 1200, 1e-8);
  EXPECT_NEAR(outputs["held"], -2, 1e-6);
  EXPECT_NEAR(outputs["stress"], 2, 1e-6);
}

TEST_F(Decks, ADeckServesAsABareMeshForHeat) {
  scratch.write("bar.inp", hexahedra("C3D8", 0) + "*CONTACT PAIR, INTERACTION=I\nEND, END\n");
  scratch.write("bar.toml", R"(
    [model]
    type = "heat"
    geometry = "bar.inp"
    materials = [{ conductivity = 2 }]
    boundaries = [{ on = "ROOT", temperature = 10 }, { on = "END", flux = 3 }]
    [outputs]
    hottest = { quantity = "max_temperature" })");
  for (const auto* level : {"0", "1"})
    EXPECT_NEAR(
        json_of(std::string("solve bar.toml --json --mesh-level ") + level)["outputs"]["hottest"],
        22, 1e-6);
}

}  // namespace
}  // namespace fieldcast::test
