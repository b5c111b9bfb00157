#include <algorithm>

#include "decks/readers.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::decks {
namespace {

using namespace test;
using testing::ElementsAre;

const std::string inp_cube =
    "*NODE, NSET=ALL\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n5,0,0,1\n6,1,0,1\n7,1,1,1\n8,0,1,1\n"
    "*ELEMENT, TYPE=C3D8, ELSET=CUBE\n1,1,2,3,4,5,6,7,8\n*NSET, NSET=TIP\n7\n";
const std::string inp_steel = "*MATERIAL, NAME=Steel\n*ELASTIC\n200., .25\n*DENSITY\n8.\n";
const std::string inp_section = "*SOLID SECTION, ELSET=CUBE, MATERIAL=STEEL\n";
const std::string inp_solid = inp_cube + inp_steel + inp_section;
const std::string inp_plate =
    "*NODE\n1,0,0,0\n2,1,0,0\n3,1,1,0\n4,0,1,0\n*ELEMENT, TYPE=S4R, ELSET=SKIN\n1,1,2,3,4\n";
const std::string inp_line =
    "*NODE\n1,0,0,0\n2,1,0,0\n3,2,0,0\n*ELEMENT, TYPE=B32, ELSET=LEGS\n1,1,2,3\n" + inp_steel;
const std::string as_abaqus = "*PREPRINT\n";

class AbaqusDeck : public testing::Test {
 protected:
  Deck read(const std::string& text) {
    Deck deck;
    abaqus_format.read(deck.sources.open(scratch.write("job.inp", text)), deck);
    return deck;
  }
  static std::string refusals(const Deck& deck, int only = 0) {
    return error_of([&] { deck.sources.require_supported({&only, 1}); });
  }
  static std::string step(const std::string& body, const std::string& options = "") {
    return "*STEP" + options + "\n" + body + "*END STEP\n";
  }
  static Triple force(const Loads& loads) {
    Triple sum{};
    for (const auto& load : loads.nodal) sum = sum + load.scale.value.number() * load.force;
    return sum;
  }
  static std::vector<std::string> names(const Deck& deck) {
    std::vector<std::string> all(deck.sources.parameters().size());
    std::ranges::transform(deck.sources.parameters(), all.begin(), &Parameter::name);
    return all;
  }

  Scratch scratch;
};

TEST_F(AbaqusDeck, ReadsLooseSyntaxAndIncludes) {
  scratch.write("more nodes.inp", "3, 0, 1.D0\r\n4, 0, 0, +1\r\n");
  const auto deck = read(
      "** Note\r\n*no de\r\n1\r\n** Note\r\n2, 1.\r\n*include, input=\"more nodes.inp\"\r\n"
      "*Element,\r\n typ = c3d4, elset=\"My set\"\r\n1, 1, 2,\r\n3, 4\r\n"
      "*Nset, nset=odd, gen\r\n1, 9000000000000, 2\r\n");
  EXPECT_EQ(deck.nodes[2].place, (Triple{0, 1, 0}));
  EXPECT_THAT(deck.sets.at("MY SET").elements, ElementsAre(0));
  EXPECT_THAT(deck.sets.at("ODD").nodes, ElementsAre(0, 2));
  EXPECT_EQ(deck.cases.at(0).modes, 10);
  EXPECT_NO_THROW(deck.sources.require_supported_mesh());
  EXPECT_THAT(refusals(deck), HasSubstr("without a section"));
}

TEST_F(AbaqusDeck, MovesAnInstanceAndThenTurnsIt) {
  const auto deck = read("*Part, name=P\n" + inp_cube + inp_section +
                         "*End Part\n*Assembly, name=A\n*Instance, name=I, part=P\n*End Instance\n"
                         "*Instance, name=J, part=P\n1,0,0\n0,0,0, 0,0,1, 90\n*End Instance\n"
                         "*Surface, name=S\nI.CUBE, S4\n*Surface, name=M\nJ.CUBE,\n*Tie, name=T\n"
                         "S, M\n*End Assembly\n" +
                         inp_steel + "*Boundary\nJ.2, YSYMM\n");
  EXPECT_EQ(refusals(deck), "no error");
  EXPECT_EQ(deck.nodes[9].place, (Triple{0, 2, 0}));
  EXPECT_THAT(deck.sets.at("J.TIP").nodes, ElementsAre(14));
  EXPECT_THAT(deck.sets.at(deck.ties.at(0).slave).faces, ElementsAre(Face{1, 5, 6, 2}));
  EXPECT_EQ(deck.sets.at("M").faces.size(), 6U);
  EXPECT_EQ(deck.sections.size(), 1U);
  EXPECT_EQ(deck.cases[0].supports.size(), 3U);
  EXPECT_TRUE(deck.lumped_mass);
}

TEST_F(AbaqusDeck, LoadsAddWithinAStepAndAreReplacedInALaterOne) {
  const auto deck =
      read(inp_solid + step("*STATIC\n*CLOAD\nTIP,1,1.\nTIP,1,2.\n7,2,5.\n") +
           step("*STATIC\n*CLOAD\nTIP,1,7.\n") + step("*STATIC\n*CLOAD,OP=NEW\nTIP,3,1.\n"));
  EXPECT_EQ(force(deck.cases[0].loads), (Triple{3, 5, 0}));
  EXPECT_EQ(force(deck.cases[1].loads), (Triple{7, 5, 0}));
  EXPECT_EQ(force(deck.cases[2].loads), (Triple{0, 0, 1}));
  EXPECT_THAT(names(deck), testing::IsSupersetOf({"MATERIAL STEEL E", "CLOAD TIP 3"}));
}

TEST_F(AbaqusDeck, EachDialectHasItsOwnRuleForPrestress) {
  const auto text = inp_solid + step("*STATIC\n*CLOAD\nTIP,3,-4.\n") +
                    step("*FREQUENCY\n3\n", ",PERTURBATION") +
                    step("*BUCKLE\n1\n*CLOAD\nTIP,1,1.\n");
  const auto calculix = read(text), abaqus = read(as_abaqus + text);
  EXPECT_EQ(force(calculix.cases[1].preload)[2], -4);
  EXPECT_EQ(force(calculix.cases[2].preload)[2], 0);
  EXPECT_EQ(force(abaqus.cases[1].preload)[2], 0);
  EXPECT_EQ(force(abaqus.cases[2].preload)[2], -4);
  EXPECT_EQ(force(abaqus.cases[2].loads), (Triple{1, 0, 0}));
}

TEST_F(AbaqusDeck, ATransformTurnsLoadsAndEquations) {
  const auto deck = read(inp_solid +
                         "*EQUATION\n2\n7,1,2., 8,1,-1.\n*TRANSFORM,NSET=TIP\n"
                         "0,0,1, 1,0,0\n" +
                         step("*STATIC\n*CLOAD\n7,1,1.\n"));
  EXPECT_EQ(force(deck.cases[0].loads), (Triple{0, 0, 1}));
  EXPECT_EQ(deck.equations.at(0)[0].translation, (Triple{0, 0, 2}));
}

TEST_F(AbaqusDeck, AShellsPressureActsAlongItsNormalUnlessItIsOnTheTop) {
  const auto deck = read(inp_plate + inp_steel +
                         "*SHELL SECTION, ELSET=SKIN, MATERIAL=STEEL, OFFSET=SPOS\n.5\n"
                         "*SURFACE, NAME=TOP\nSKIN, SPOS\n" +
                         step("*STATIC\n*DLOAD\nSKIN,P,2.\n*DSLOAD\nTOP,P,3.\n"));
  EXPECT_EQ(deck.sections.at(0).offset.number(), -0.25);
  EXPECT_EQ(deck.cases[0].loads.pressures.at(0).at_corners[0], -1);
  EXPECT_EQ(deck.cases[0].loads.pressures.at(1).at_corners[0], 1);
}

TEST_F(AbaqusDeck, PliesTakeAnglesOrOrientations) {
  const auto deck = read(as_abaqus + inp_plate +
                         "*MATERIAL,NAME=C\n*ELASTIC,TYPE=LAMINA\n100,5,.3,3,2,2\n"
                         "*ORIENTATION,NAME=O\n1,0,0,0,1,0\n3,30\n"
                         "*SHELL SECTION,ELSET=SKIN,COMPOSITE,SYMMETRIC\n.1,3,C,45\n.2,3,C,O\n");
  const auto& plies = deck.sections.at(0).plies;
  ASSERT_EQ(plies.size(), 4U);
  EXPECT_EQ(plies[2].angle.number(), 30);
  EXPECT_EQ(plies[3].angle.number(), 45);
}

TEST_F(AbaqusDeck, BeamSectionsFollowTheirDialect) {
  const std::string card = "*BEAM SECTION, ELSET=LEGS, MATERIAL=STEEL, SECTION=";
  const auto deck = read(inp_line + card + "RECT\n2,3\n0,1,0\n*RELEASE\n1,S2,M1\n");
  EXPECT_THAT(deck.connectivity, ElementsAre(0, 2, 1));
  EXPECT_EQ(deck.sections.at(0).sizes.at("height").number(), 3);
  EXPECT_EQ(deck.sections[0].orientation, (Triple{0, 0, 1}));
  EXPECT_EQ(deck.sections[0].releases[1], Motions(0b010000));
  EXPECT_EQ(read(inp_line + card + "CIRC\n2,2\n").sections[0].sizes["diameter"].number(), 2);
  EXPECT_EQ(read(inp_line + card + "CIRC\n2\n").sections[0].sizes["diameter"].number(), 4);
}

TEST_F(AbaqusDeck, InvertsAnOrthotropicStiffness) {
  const auto deck =
      read(inp_cube + inp_section +
           "*MATERIAL,NAME=STEEL\n*ELASTIC,TYPE=ORTHO\n240,80,240,80,80,240,80,80\n80\n");
  EXPECT_DOUBLE_EQ(deck.materials.at(0).youngs_moduli.at(2).number(), 200);
  EXPECT_DOUBLE_EQ(deck.materials[0].poisson_ratios.at(2).number(), 0.25);
}

TEST_F(AbaqusDeck, ARotNodeStandsForTheRotationsOfItsBody) {
  const auto deck = read(inp_solid +
                         "*NODE\n9\n10\n*RIGID BODY,NSET=ALL,REF NODE=9,ROT NODE=10\n"
                         "*ELEMENT,TYPE=SPRING1,ELSET=K\n2,10\n*SPRING,ELSET=K\n2\n5.\n" +
                         step("*STATIC\n*CLOAD\n10,3,1.\n"));
  EXPECT_EQ(deck.cases[0].loads.nodal.at(0).node, 8);
  EXPECT_EQ(deck.cases[0].loads.nodal[0].moment, (Triple{0, 0, 1}));
  EXPECT_EQ(deck.springs.at(0).terms[0].rotation, (Triple{0, 1, 0}));
}

TEST_F(AbaqusDeck, AnAmplitudeIsACurveOnlyInATransient) {
  const auto model = inp_solid + "*AMPLITUDE,NAME=A\n0,0, 2,4\n";
  const std::string load = "*CLOAD,AMPLITUDE=A\nTIP,1,1.\n";
  EXPECT_EQ(force(read(model + step("*STATIC\n" + load)).cases[0].loads)[0], 2);
  const auto deck =
      read(model + step("*MODAL DYNAMIC\n.1,3\n*MODAL DAMPING,RAYLEIGH\n,,5.,0\n" + load));
  EXPECT_EQ(deck.curves.at(0).size(), 3U);
  EXPECT_EQ(deck.cases[0].rayleigh[0].number(), 5);
}

TEST_F(AbaqusDeck, ReadsCouplingsAndDiscreteItems) {
  const auto deck =
      read(as_abaqus + inp_solid +
           "*SYSTEM\n0,0,2, 0,1,2\n*NODE\n9,1,0,0\n10\n*SURFACE,NAME=TOP\nCUBE,S2\n"
           "*COUPLING,CONSTRAINT NAME=A,REF NODE=9,SURFACE=TOP\n*KINEMATIC\n1,3\n"
           "*COUPLING,CONSTRAINT NAME=B,REF NODE=10,SURFACE=TOP\n*DISTRIBUTING\n*MPC\nPIN,1,2\n"
           "*ELEMENT,TYPE=SPRINGA,ELSET=K\n2,10,9\n*SPRING,ELSET=K\n\n5.\n"
           "*ELEMENT,TYPE=ROTARYI,ELSET=J\n3,9\n*ORIENTATION,NAME=O\n0,1,0,0,0,1\n"
           "*ROTARY INERTIA,ELSET=J,ORIENTATION=O\n1,2,3\n");
  EXPECT_EQ(refusals(deck), "no error");
  EXPECT_EQ(deck.nodes[8].place, (Triple{0, 1, 2}));
  EXPECT_THAT(deck.rigid_links.at(0).nodes, ElementsAre(4, 5, 6, 7));
  EXPECT_EQ(deck.distributing_links.at(0).faces.size(), 1U);
  EXPECT_EQ(deck.equations.size(), 3U);
  EXPECT_EQ(deck.bushings.at(0).axes[0], (Triple{0, 1, 0}));
  EXPECT_EQ(deck.masses.at(0).inertia[0][0].number(), 3);
}

TEST_F(AbaqusDeck, TemperaturesRiseFromTheInitialOnes) {
  const auto deck =
      read(inp_solid + "*INITIAL CONDITIONS,TYPE=TEMPERATURE\nALL,20\n" +
           step("*STATIC\n*TEMPERATURE\nTIP,50\n*DLOAD\nCUBE,CENTRIF,4,0,0,0,0,0,1\n"));
  EXPECT_THAT(deck.cases[0].loads.temperatures, ElementsAre(0, 0, 0, 0, 0, 0, 30, 0));
  EXPECT_NEAR(deck.cases[0].loads.spin.value().revolutions.number(), 0.31831, 1e-5);
}

TEST_F(AbaqusDeck, RefusesWhatCouldChangeTheAnswer) {
  EXPECT_THAT(refusals(read(inp_cube + inp_steel + "*PLASTIC\n1,0\n" + inp_section +
                            "*CONTACT PAIR\n*BOUNDARY, USER\n*ELEMENT,TYPE=CPS3\n2,1,2,3\n")),
              AllOf(HasSubstr("*PLASTIC"), HasSubstr("*CONTACT PAIR"), HasSubstr("USER"),
                    HasSubstr("CPS3")));
  EXPECT_EQ(refusals(read(inp_solid + "*MATERIAL,NAME=UNUSED\n*PLASTIC\n1,0\n")), "no error");
  EXPECT_THAT(refusals(read(inp_solid + "*ELEMENT,TYPE=MASS,ELSET=M\n2,7\n*MASS,ELSET=M\n1\n" +
                            step("*STATIC\n*DLOAD\nCUBE,GRAV,9.8,0,0,-1\n"))),
              HasSubstr("only part of the mass"));
  const auto deck =
      read(inp_solid + step("*STATIC\n") + step("*STATIC\n", ",NLGEO") + step("*STATIC\n"));
  EXPECT_EQ(refusals(deck, 0), "no error");
  EXPECT_THAT(refusals(deck, 2), HasSubstr("NLGEOM"));
}

TEST_F(AbaqusDeck, AFaultNamesItsLine) {
  EXPECT_THAT(error_of([&] { read("*NODE\n1,0,x\n"); }),
              AllOf(HasSubstr("job.inp:2"), HasSubstr("not a number")));
  EXPECT_THAT(error_of([&] { read(inp_solid + "*BOUNDARY\nFOOT,1\n"); }), HasSubstr("'FOOT'"));
}

}  // namespace
}  // namespace fieldcast::decks
