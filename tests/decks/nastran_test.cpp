#include "decks/readers.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::decks {
namespace {

using test::AllOf;
using test::HasSubstr;
using testing::ElementsAre;

class NastranDeck : public testing::Test {
 protected:
  void read(const std::string& text) {
    deck = {};
    nastran_format.read(deck.sources.open(scratch.write("model.bdf", text)), deck);
  }
  /// Reads `bulk` with the corners of a unit cube and a material.
  void read_on_cube(const std::string& bulk, const std::string& control = "SOL 101\nCEND\n") {
    read(control +
         "BEGIN BULK\nGRID,1\nGRID,2,,1.\nGRID,3,,1.,1.\nGRID,4,,0.,1.\nGRID,5,,0.,0.,1.\n"
         "GRID,6,,1.,0.,1.\nGRID,7,,1.,1.,1.\nGRID,8,,0.,1.,1.\nMAT1,1,100.,,.25,2.,1.-5,20.\n" +
         bulk);
  }
  [[nodiscard]] std::string fault(const std::string& bulk) {
    return test::error_of([&] { read_on_cube(bulk); });
  }
  [[nodiscard]] std::string refusals(const std::vector<int>& cases = {0}) const {
    return test::error_of([&] { deck.sources.require_supported(cases); });
  }
  [[nodiscard]] const Parameter& parameter(const std::string& name) const {
    for (const auto& each : deck.sources.parameters())
      if (each.name == name) return each;
    throw std::out_of_range(name);
  }
  [[nodiscard]] double size(const std::string& key) const {
    return deck.sections.at(0).sizes.at(key).number();
  }
  static bool near(const Triple& a, const Triple& b) { return norm(a - b) < 1e-8; }

  test::Scratch scratch;
  Deck deck;
};

TEST_F(NastranDeck, IsRecognisedByItsContent) {
  EXPECT_TRUE(nastran_format.recognises("$ mesh\ngrid*   1\n"));
  EXPECT_TRUE(nastran_format.recognises("SOL 101\r\nCEND\r\n"));
  EXPECT_FALSE(nastran_format.recognises("*NODE\nGRID, 1\n"));
  EXPECT_FALSE(nastran_format.recognises("name: tower\ngrid: [0, 1]"));
}

TEST_F(NastranDeck, EveryFieldWidthGivesTheSamePlace) {
  read(
      "GRID           1        1.0000002.000000    30-1\r\n"
      "grid*                  2                            1.D0            .2+1+\n"
      "$ a comment\n"
      "*                  3.E+0\n"
      "GRID, 3,, 1., 2., +3. $ more\n"
      "GRID\t4\t\t1.\t2.\t3.\n"
      "GRID*,5,,1.,2.,*A\n*A,3.\nENDDATA\nrubbish 1 2 3");
  ASSERT_EQ(deck.nodes.size(), 5);
  for (const auto& node : deck.nodes) EXPECT_TRUE(near(node.place, {1, 2, 3})) << node.number;
  EXPECT_EQ(deck.cases.at(0).kind, Case::Kind::modes);
  EXPECT_EQ(deck.cases[0].modes, 10);
}

TEST_F(NastranDeck, LabelledContinuationsMayStandAnywhere) {
  read_on_cube("CHEXA,1,1,1,2,3,4,5,6,+H\nPSOLID,1,1\n+H,7,8\n");
  EXPECT_THAT(deck.connectivity, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_TRUE(deck.elements.at(0).softened);
  EXPECT_THAT(deck.sets.at("PSOLID 1").elements, ElementsAre(0));
  EXPECT_EQ(refusals(), "no error");
}

TEST_F(NastranDeck, IncludesNestAndTheirNamesSpanLines) {
  scratch.write("outer.inc", "include 'inn\n   er.inc'\n");
  scratch.write("inner.inc", "GRID,9,,4.\n");
  read_on_cube("INCLUDE 'outer.inc' $ nodes\n");
  EXPECT_EQ(deck.nodes.back().number, 9);
  EXPECT_THAT(fault("INCLUDE 'model.bdf'\n"), HasSubstr("includes"));
}

TEST_F(NastranDeck, ChainedSystemsPlaceAndOrientNodes) {
  read_on_cube("GRID,9,2,2.,90.,1.,2\nCORD2C,2,1,0.,0.,0.,0.,0.,1.\n,1.\nCORD1R,1,5,6,1\n");
  // The first system has z along x, x along -z, and so y along y.
  EXPECT_TRUE(near(deck.nodes[8].place, {1, 2, 1}));
  EXPECT_TRUE(near(deck.axes_of(8)[0], {0, 1, 0}));
  EXPECT_THAT(fault("CORD2R,1,1,,,,,,1.\n,1.\n"), HasSubstr("rests on itself"));
}

TEST_F(NastranDeck, QuadraticHexahedronListsItsVerticalMidsidesLast) {
  std::string grids;
  for (int id = 9; id <= 20; ++id) grids += fmt::format("GRID,{}\n", id);
  read_on_cube(grids + "CHEXA,1,1,1,2,3,4,5,6\n,7,8,9,10,11,12,13,14\n,15,16,17,18,19,20\n");
  EXPECT_EQ(deck.connectivity.at(12), 16);
  EXPECT_EQ(deck.connectivity.at(16), 12);
  EXPECT_NO_THROW(deck.sources.require_supported_mesh());
  EXPECT_THAT(refusals(), HasSubstr("CHEXA whose property 1 is missing"));
  read_on_cube(grids + "CTETRA,1,1,1,2,4,5,9\n");
  EXPECT_THROW(deck.sources.require_supported_mesh(), InputError);
}

TEST_F(NastranDeck, ParametersKeepTheirFieldsAndCarryIntoDerivedValues) {
  read_on_cube(
      "CQUAD4,1,3,1,2,3,4\nPSHELL  3       2       .1      2       2.\nMAT1,2,260.,100.\n");
  const auto& section = deck.sections.at(0);
  EXPECT_EQ(parameter("PSHELL 3 T").tokens.at(0).text, ".1      ");
  EXPECT_EQ(parameter("MAT1 2 E").tokens.at(0).text, "260.");
  EXPECT_THROW((void)parameter("MAT1 1 E"), std::out_of_range);
  EXPECT_EQ(section.bending_factor, 2);
  EXPECT_EQ(section.shear_factor, 1000);
  const auto& poisson = deck.materials.at(0).poisson_ratios.at(0);
  EXPECT_NEAR(poisson.number(), 0.3, 1e-12);
  EXPECT_THAT(poisson.formula([&](int i) { return deck.sources.parameters()[i].name; }),
              AllOf(HasSubstr("MAT1 2 E"), HasSubstr("MAT1 2 G")));
}

TEST_F(NastranDeck, LaminateMirrorsItsPliesAndSharesItsSection) {
  read_on_cube(
      "CQUAD4,1,4,1,2,3,4,90.\nCTRIA3,2,4,6,7,8\nPCOMP,4,0.,,,,,,SYM\n,8,.1,30.,,,,60.\n"
      "MAT8,8,100.,10.,.3,5.\n");
  ASSERT_EQ(deck.sections.size(), 1);
  const auto& section = deck.sections[0];
  ASSERT_EQ(section.plies.size(), 4);
  EXPECT_EQ(section.plies[2].angle.number(), 60);
  EXPECT_EQ(section.plies[1].thickness, section.plies[0].thickness);
  EXPECT_DOUBLE_EQ(section.offset.number(), 0.2);
  EXPECT_TRUE(near(*section.orientation, {0, 1, 0}));
  EXPECT_EQ(parameter("PCOMP 4 THETA2").nominal, 60);
}

TEST_F(NastranDeck, BarTakesItsAxesOffsetsAndPins) {
  read_on_cube("BAROR,,2,,,0.,0.,1.,GOG\nCBAR,1,,1,2\n,56,,0.,.1,0.,0.,0.,.1\nPBAR,2,1,2.,3.,4.\n");
  const auto& section = deck.sections.at(0);
  EXPECT_TRUE(near(*section.orientation, {0, -1, 0}));
  EXPECT_TRUE(near(section.end_offsets[0], {0, 0, 0.1}));
  EXPECT_EQ(section.releases[0], Motions(0b110000));
  EXPECT_EQ(size("iz"), 3);
  EXPECT_GT(size("torsion_constant"), 0);
  EXPECT_FALSE(section.sizes.contains("shear_area_y") || section.twist_inertia);
}

TEST_F(NastranDeck, BoxHasTheConstantsThatNastranPrints) {
  read_on_cube("CBEAM,1,2,1,2,4\nPBEAML,2,1,,BOX\n,6.,1.,.1,.1\n");
  EXPECT_NEAR(size("area"), 1.36, 1e-12);
  EXPECT_NEAR(size("iz"), 0.25253, 1e-5);
  EXPECT_NEAR(size("iy"), 4.9925, 1e-4);
  EXPECT_NEAR(size("torsion_constant"), 0.8293, 1e-4);
  EXPECT_NEAR(size("shear_area_y") / 1.36, 0.11765, 1e-5);
  EXPECT_EQ(refusals(), "no error");
}

TEST_F(NastranDeck, AngleIsTurnedToItsPrincipalAxesButRefusedAsABeam) {
  read_on_cube("CBAR,1,2,1,2,4\nPBARL,2,1,,L\n,1.,1.,.1,.1\n");
  // It spreads least along its line of symmetry.
  EXPECT_LT(size("iz"), size("iy"));
  EXPECT_TRUE(near(*deck.sections[0].orientation, normalized({0, -1, 1})));
  read_on_cube("CBEAM,1,2,1,2,4\nPBEAML,2,1,,L\n,1.,1.,.1,.1\n");
  EXPECT_THAT(refusals(), HasSubstr("shear centre"));
}

TEST_F(NastranDeck, TaperedBeamHasEndSizes) {
  read_on_cube("CBEAM,1,2,1,2,4\nPBEAM,2,1,2.,3.,4.,,5.\n,NO,1.,1.\n,.5,0.\n");
  EXPECT_EQ(deck.sections.at(0).end_sizes->at("area").number(), 1);
  EXPECT_EQ(size("shear_area_y"), 1);
  EXPECT_FALSE(deck.sections[0].sizes.contains("shear_area_z"));
}

TEST_F(NastranDeck, ConnectorsAndMassesAreInGlobalAxes) {
  read_on_cube(
      "CROD,1,1,1,4\nPROD,1,1,1.,2.\nCELAS2,2,7.,1,3,20\nCBUSH,3,5,1,4,5\nPBUSH,5,K,1.,2.\n"
      "CONM2,4,2,-1,3.,1.,0.,2.\n,5.,1.,6.\nRBE2,5,1,123,2,THRU,4,1.-5\n"
      "RBE3,6,,8,123,1.,123,5,6\n,2.,12,7\n");
  ASSERT_EQ(deck.springs.size(), 2);
  EXPECT_DOUBLE_EQ(deck.springs[0].stiffness.number(), 80);
  EXPECT_TRUE(near(deck.springs[1].terms.at(1).translation, {-1, 0, 0}));
  EXPECT_TRUE(near(deck.bushings.at(0).offset, {0, 0.5, 0}));
  EXPECT_TRUE(near(deck.bushings[0].axes[1], {0, 0, 1}));
  EXPECT_TRUE(near(deck.masses.at(0).offset, {0, 0, 2}));
  EXPECT_EQ(deck.masses[0].inertia[0][1].number(), -1);
  EXPECT_THAT(deck.rigid_links.at(0).nodes, ElementsAre(1, 2, 3));
  EXPECT_EQ(deck.distributing_links.at(0).nodes.at(2).weight, 2);
  EXPECT_EQ(refusals(), "no error");
}

TEST_F(NastranDeck, PressureActsAlongAShellsNormalAndIntoASolid) {
  read_on_cube(
      "CQUAD4,1,1,1,2,3,4\nCHEXA,2,2,5,6,7,8,1,2\n,3,4\nPLOAD4,1,1,2.\nPLOAD4,1,2,3.,4.,,,6,8\n"
      "LOAD,9,2.,3.,1\n",
      "SOL 101\nCEND\nLOAD=9\n");
  const auto& pressures = deck.cases.at(0).loads.pressures;
  EXPECT_THAT(pressures.at(0).at_corners, ElementsAre(-2, -2, -2, -2));
  EXPECT_THAT(pressures.at(1).face, ElementsAre(5, 6, 7, 4));
  EXPECT_THAT(pressures[1].at_corners, ElementsAre(3, 4, 3, 3));
  EXPECT_EQ(pressures[1].scale.value.number(), 6);
  EXPECT_EQ(parameter("LOAD 1").tokens.size(), 3);
}

TEST_F(NastranDeck, SubcasesInheritCombineAndAreRefusedAlone) {
  read_on_cube(
      "CTETRA,1,1,1,2,4,5\nPSOLID,1,1\nSPCADD,1,2\nSPC1,2,3,1,THRU,99999999\nSPCD,3,1,3,.5\n"
      "TEMPD,4,30.\nACCEL,5\nMPC,6,1,1,1.,2,1,-1.\n,,3,1,2.\n",
      "SOL SESTATIC\nCEND\nSPC = 1\nMPC=6\nDISP(PLOT)=ALL\nSET 1 = 1,\n 2\nSUBCASE 1\nLOAD=3\n"
      "SUBC 2\nTEMP(LOAD)=4\nSUBCOM 3\nSUBSEQ=2.,\n3.\nSUBCASE 4\nLOAD=5\n");
  ASSERT_EQ(deck.cases.size(), 4);
  EXPECT_EQ(deck.cases[2].supports.size(), 8);
  EXPECT_EQ(deck.cases[2].supports[0].value.number(), 1);
  EXPECT_EQ(deck.cases[2].loads.temperatures.at(0), 30);
  EXPECT_EQ(deck.equations.at(0).size(), 3);
  EXPECT_EQ(refusals({0, 1, 2}), "no error");
  EXPECT_THAT(refusals({3}), HasSubstr("ACCEL"));
}

TEST_F(NastranDeck, BucklingAndPrestressTakeTheLoadsOfAStaticSubcase) {
  const std::string bulk = "FORCE,1,2,,5.,1.\nEIGRL,2,0.,,3\nPARAM,WTMASS,.5\n";
  read_on_cube(bulk, "SOL 105\nCEND\nSUBCASE 1\nLOAD=1\nSUBCASE 2\nMETHOD=2\n");
  EXPECT_EQ(deck.cases.at(1).kind, Case::Kind::buckling);
  EXPECT_EQ(deck.cases[1].loads.nodal.size(), 1);
  EXPECT_TRUE(deck.lumped_mass);
  read_on_cube(
      bulk, "SOL 103\nCEND\nPARAM COUPMASS 1\nSUBCASE 1\nLOAD=1\nSUBCASE 2\nMETH=2\nSTATSUB=1\n");
  EXPECT_EQ(deck.cases.at(1).modes, 3);
  EXPECT_EQ(deck.cases[1].preload.nodal.size(), 1);
  EXPECT_FALSE(deck.lumped_mass);
  EXPECT_EQ(deck.mass_factor, 0.5);
}

TEST_F(NastranDeck, DynamicSubcasesHaveTheirRangesAndDamping) {
  const std::string bulk =
      "DAREA,1,2,3,4.\nRLOAD2,2,1,,30.,5\nTLOAD1,2,1,,,5\nTABLED1,5\n,0.,2.,1.,2.,ENDT\n"
      "FREQ1,3,1.,2.,10\nTSTEP,3,100,.02\nTABDMP1,6\n,0.,.04,9.,.04,ENDT\n";
  read_on_cube(bulk, "SOL 111\nCEND\nDLOAD=2\nFREQ=3\nSDAMP=6\n");
  EXPECT_THAT(deck.cases.at(0).band, ElementsAre(1, 21));
  EXPECT_EQ(deck.cases[0].damping_ratio.number(), 0.02);
  EXPECT_EQ(deck.cases[0].loads.nodal.at(0).scale.phase, 30);
  read_on_cube(bulk + "PARAM,G,.1\nPARAM,W3,10.\n", "SOL 109\nCEND\nDLOAD=2\nTSTEP=3\n");
  EXPECT_EQ(deck.cases.at(0).rayleigh[1].number(), 0.01);
  EXPECT_THAT(deck.curves.at(0).back(), ElementsAre(2, 2));
  EXPECT_EQ(refusals(), "no error");
}

TEST_F(NastranDeck, OnlyWhatCouldChangeTheAnswerIsRefused) {
  read_on_cube("DESVAR,1\nPARAM,K6ROT,100.\nACCEL,7\nASET1,3,1\nPSHELL,9,1,.1\n");
  EXPECT_EQ(refusals(), "no error");
  read_on_cube("CGAP,1\nCGAP,2\nPARAM,INREL,-2\nPARAM,ODD,1\n", "SOL 101\nCEND\nK2GG=K\n");
  EXPECT_THAT(refusals(), AllOf(HasSubstr("CGAP (2 times)"), HasSubstr("PARAM INREL"),
                                HasSubstr("PARAM ODD"), HasSubstr("K2GG")));
  read_on_cube("", "SOL 106\nCEND\n");
  EXPECT_EQ(deck.cases.at(0).kind, Case::Kind::unsupported);
  EXPECT_THAT(refusals(), HasSubstr("SOL 106"));
}

TEST_F(NastranDeck, FaultsNameTheirLine) {
  EXPECT_THAT(fault("CROD,1,1,1,99\n"), AllOf(HasSubstr("model.bdf:13"), HasSubstr("point 99")));
  EXPECT_THAT(fault("GRID,9,,1.x\n"), HasSubstr("'1.x' in field 4"));
  EXPECT_THAT(fault("GRID,2,,5.\n"), HasSubstr("id of a different GRID"));
  EXPECT_EQ(fault("GRID,2,,1.0\n"), "no error");
  EXPECT_THAT(fault("SPOINT,10,THRU,99999999\n"), HasSubstr("limit"));
  EXPECT_THAT(test::error_of([&] { read_on_cube("", "SOL 101\nCEND\nSPC=4\n"); }),
              AllOf(HasSubstr("model.bdf:3"), HasSubstr("SPC set 4")));
}

}  // namespace
}  // namespace fieldcast::decks
