#include <algorithm>
#include <numbers>
#include <random>

#include "decks/readers.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::decks {
namespace {

using std::numbers::pi;
using test::AllOf;
using test::HasSubstr;
using testing::Contains;
using testing::ElementsAre;

/// A tapered pile in FAST 8's layout.
const std::string old_subdyn = R"(---- SubDyn v1.01.x ----
Reduced NDiv version
3 FEMMod - switch
2 NDiv
---- JOINTS ----
2 NJoints
JointID JointXss JointYss JointZss
(-) (m) (m) (m)
7 0 0 -20
3 0 0 10
1 NReact
RJointID
(-)
7 1 1 1 1 1 1 "soil.txt"
1 NInterf
IJointID
(-)
3 1 1 1 1 1 1
1 NMembers
MemberID MJointID1 MJointID2 MPropSetID1 MPropSetID2 COSMID
(-)
1 7 3 1 2 4
2 NPropSets
PropSetID YoungE ShearG MatDens XsecD XsecT
(-)
1 2.0D11 8e10 8000 6 0.06
2 2.0e11 8e10 8000 4 0.02
1 NCmass
CMJointID JMass JMXX JMYY JMZZ
(-)
3 1000. 10 20 25
)";

/// A box, an arbitrary beam, two rigid links, a spring and a cable, in OpenFAST 5's layout.
const std::string new_subdyn = R"(---- SubDyn ----
A frame
3 FEMMod
1 NDiv
6 NJoints
1 0 0 0 1 0 0 0 0
2 0 0 10 1 0 0 0 0
3 5 0 10 1 0 0 0 0
4 5 0 12 1 0 0 0 0
5 5 0 14 1 0 0 0 0
6 5 0 14 1 0 0 0 0
2 NReact
1 1 1 1 1 1 1
4 1 1 1 1 1 1
1 NInterf
2 1 1 1 1 1 1 1
6 NMembers
1 1 2 1 1 1r 90
2 2 3 1 1 4 0
3 3 4 1 1 3 0
4 4 5 1 1 3 0
5 5 6 1 1 5 1
6 6 2 1 1 2 0
0 NPropSets
1 NPropSets
1 2e11 8e10 8000 2 1 0.1
1 NXPropSets
1 2e11 1e10 8000 0.5 0.2 0.3 0.04 0.06 0.1 0.07
1 NCablePropSets
1 1e8 3 0 0
1 NRigidPropSets
1 30
1 NSpringPropSets
1 100 0 0 0 0 0 200 0 0 0 0 300 0 0 0 400 0 0 500 0 600
1 NCOSMs
1 0 1 0 -1 0 0 0 0 1
1 NCmass
2 50 7 8 9 1 2 3 0.1 0.2 0.3
)";

const std::string elastodyn_main = R"(------- ELASTODYN INPUT FILE ----
A turbine
0 NacYaw
3 NumBl
42 TipRad
2 HubRad
0 PreCone(1)
0 PreCone(2)
0 PreCone(3)
0 HubCM
-5 OverHang
0 ShftTilt
2 NacCMxn
0 NacCMyn
1 NacCMzn
3 Twr2Shft
90 TowerHt
10 TowerBsHt
0 TipMass(1)
0 TipMass(2)
0 TipMass(3)
5000 HubMass
700 HubIner
30 GenIner
20000 NacMass
100000 NacYIner
400 YawBrMass
4 BldNodes
"blade.dat" BldFile(1)
"blade.dat" BldFile2
"blade.dat" BldFile(3)
False Furling
"..\elsewhere\tower.dat" TwrFile
)";

const std::string elastodyn_tower = R"(------- ELASTODYN TOWER INPUT FILE ----
A tower
2 NTwInpSt
1.0 FAStTunr(1)
1.5 AdjTwMa
2 AdjFASt
1 AdjSSSt
HtFract TMassDen TwFAStif TwSSStif
(-) (kg/m) (Nm^2) (Nm^2)
0 4000 4e11 3e11
1 2000 1e11 1e11
1 NTwCMass
0.3 600
)";

const std::string elastodyn_blade = R"(------- ELASTODYN BLADE INPUT FILE ----
A blade
2 NBlInpSt
2 AdjBlMs
BlFract PitchAxis StrcTwst BMassDen FlpStff EdgStff
(-) (-) (deg) (kg/m) (Nm^2) (Nm^2)
0 0.25 0 50 1e9 1e9
1 0.25 0 50 1e9 1e9
)";

const std::string windio_1 = R"(name: Tårn
components:
  tower:
    outer_shape_bem:
      reference_axis:
        x: &zero {grid: [0, 1], values: [0, 0]}
        y: *zero
        z: {grid: [0, 1], values: [10, 110]}
      outer_diameter: {grid: [0, 1], values: [6, 4]}
    internal_structure_2d_fem:
      outfitting_factor: 1.1
      layers:
        - material: steel
          thickness: {grid: [0, 0.5, 0.50001, 1], values: [&t1 0.04, 0.04, "0.02", 0.02]}
  monopile:
    transition_piece_mass: 1.e+5
    outer_shape_bem:
      reference_axis: {x: *zero, y: *zero, z: {grid: [0, 1], values: [-50, 10]}}
      outer_diameter: {grid: [0, 1], values: [6, 6]}
    internal_structure_2d_fem:
      layers:
        - {material: steel, thickness: {grid: [0, 1], values: [0.05, 0.05]}}
materials:
  - {name: steel, E: 200.e+009, G: 80e9, nu: 0.3, rho: 8000}
environment: {water_depth: 21.3}
)";

const std::string windio_2 = R"(windIO_version: '2.0'
assembly: {number_of_blades: 3, rotor_orientation: Upwind}
components:
  blade:
    reference_axis: {x: &zero {grid: [0, 1], values: [0, 0]}, y: *zero, z: {grid: [0, 1], values: [0, 40]}}
    structure: {elastic_properties: {inertia_matrix: {grid: [0, 1], mass: [100, 100]}}}
  hub:
    diameter: 4
    cone_angle: 0
    elastic_properties: {mass: 5000, inertia: [2, 1, 1], location: [1, 0, 0]}
  drivetrain:
    outer_shape: {uptilt: 30, overhang: 5, distance_tt_hub: 3}
    elastic_properties: {mass: 20000, inertia: [7, 8, 9, 1, 2, 3], location: [-1, 0, 2]}
  tower:
    reference_axis: {x: *zero, y: *zero, z: {grid: [0, 1], values: [0, 80]}}
    outer_shape: {outer_diameter: {grid: [0, 1], values: [5, 5]}}
    structure:
      layers:
        - {material: steel, thickness: {grid: [0, 1], values: [0.01, 0.01]}}
        - {material: steel, thickness: {grid: [0, 0.3, 1], values: [0.02, 0.02, 0.02]}}
materials:
  - {name: steel, E: 2e11, nu: 0.3, rho: 8000}
)";

std::string with_replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

double tube_area(double diameter, double wall) { return pi * (diameter - wall) * wall; }

/// Of a set of tubes or general beams, by Simpson's rule.
double beam_mass(const Deck& deck, const std::string& set) {
  double mass = 0;
  for (const int index : deck.sets.at(set).elements) {
    const auto& section = deck.sections[deck.elements[index].section];
    const auto area = [&](double at) {
      const auto size = [&](const char* key) {
        return std::lerp(section.sizes.at(key).number(),
                         section.end_sizes.value_or(section.sizes).at(key).number(), at);
      };
      return section.shape == "tube" ? tube_area(size("diameter"), size("wall")) : size("area");
    };
    const auto nodes = deck.nodes_of(deck.elements[index]);
    mass += deck.materials[section.material].density.number() *
            (area(0) + 4 * area(0.5) + area(1)) / 6 *
            norm(deck.nodes[nodes[1]].place - deck.nodes[nodes[0]].place);
  }
  return mass;
}

/// The mass of the bodies on a node, and their inertias about the three axes through it.
std::array<double, 4> bodies_on(const Deck& deck, int node) {
  std::array<double, 4> sums{};
  for (const auto& body : deck.masses) {
    if (body.node != node) continue;
    sums[0] += body.mass.number();
    for (int i = 0; i < 3; ++i)
      sums[1 + i] +=
          body.inertia[i][i].number() +
          body.mass.number() * (dot(body.offset, body.offset) - std::pow(body.offset[i], 2));
  }
  return sums;
}

/// A term of the stiffness that the springs give a node.
double spring_term(const Deck& deck, int node, int i, int j) {
  double sum = 0;
  for (const auto& spring : deck.springs)
    for (const auto& term : spring.terms) {
      const auto weight = [&](int k) { return k < 3 ? term.translation[k] : term.rotation[k - 3]; };
      if (term.node == node) sum += spring.stiffness.number() * weight(i) * weight(j);
    }
  return sum;
}

std::vector<std::string_view> tokens_named(const Deck& deck, std::string_view name) {
  std::vector<std::string_view> texts;
  for (const auto& parameter : deck.sources.parameters())
    for (const auto& token : parameter.tokens)
      if (parameter.name == name) texts.push_back(token.text);
  return texts;
}

std::string named_formula(const Deck& deck, const Value& value) {
  return value.formula([&](int index) { return deck.sources.parameters()[index].name; });
}

class WindFiles : public testing::Test {
 protected:
  WindFiles() {
    scratch.write("tower.dat", elastodyn_tower);
    scratch.write("blade.dat", elastodyn_blade);
  }

  Deck read(const Format& format, const std::string& text) const {
    Deck deck;
    format.read(deck.sources.open(scratch.write("main.dat", text)), deck);
    deck.sources.require_supported(std::array{0});
    return deck;
  }
  std::string error(const Format& format, const std::string& text) const {
    return test::error_of([&] { read(format, text); });
  }

  test::Scratch scratch;
};

TEST_F(WindFiles, EachFormatRecognisesOnlyItsOwn) {
  const auto claims = [](const std::string& text) {
    return std::array{subdyn_format.recognises(text), elastodyn_format.recognises(text),
                      windio_format.recognises(text)};
  };
  EXPECT_THAT(claims(old_subdyn), ElementsAre(true, false, false));
  EXPECT_THAT(claims(elastodyn_main), ElementsAre(false, true, false));
  EXPECT_THAT(claims(elastodyn_tower), ElementsAre(false, true, false));
  EXPECT_THAT(claims(windio_2), ElementsAre(false, false, true));
  for (const auto* other :
       {"", "$ FEMMod 3 of SubDyn\nSOL 103\n", "*HEADING\ncomponents:\n*NODE\n"})
    EXPECT_THAT(claims(other), ElementsAre(false, false, false));
}

TEST_F(WindFiles, ASubDynTaperHasTheMassOfItsUniformPieces) {
  const Deck deck = read(subdyn_format, old_subdyn);
  EXPECT_NEAR(beam_mass(deck, "member 1"),
              8000 * 15 * (tube_area(5.5, 0.05) + tube_area(4.5, 0.03)), 1e-6);
  EXPECT_EQ(deck.elements.size(), 32);
  EXPECT_EQ(deck.nodes[deck.sets.at("base").nodes.at(0)].number, 7);
  EXPECT_EQ(deck.nodes[2].number, 8);
  EXPECT_EQ(deck.cases.at(0).supports.size(), 6);
  EXPECT_THAT(bodies_on(deck, deck.sets.at("interface").nodes.at(0)),
              ElementsAre(1000, 10, 20, 25));
  EXPECT_EQ(deck.materials.at(0).poisson_ratios[0].number(), 0.25);
}

TEST_F(WindFiles, TheEndsOfASubDynTaperShareOneMaterial) {
  const Deck deck = read(subdyn_format, old_subdyn);
  EXPECT_THAT(tokens_named(deck, "PropSet 1 YoungE"), ElementsAre("2.0D11", "2.0e11"));
  EXPECT_THAT(tokens_named(deck, "all XsecT"), ElementsAre("0.06", "0.02"));
  EXPECT_THAT(named_formula(deck, deck.sections[0].sizes.at("wall")), HasSubstr("PropSet 2 XsecT"));
  EXPECT_THAT(error(subdyn_format, with_replaced(old_subdyn, "2.0e11", "1e11")),
              HasSubstr("main.dat:27: YoungE differs"));
}

TEST_F(WindFiles, EulerBernoulliBeamsHaveNoShearAreas) {
  const Deck deck = read(subdyn_format, with_replaced(old_subdyn, "3 FEMMod", "1 FEMMod"));
  EXPECT_NEAR(deck.sections[0].sizes.at("iy").number(),
              pi / 64 * (std::pow(5.5, 4) - std::pow(5.4, 4)), 1e-12);
  EXPECT_FALSE(deck.sections[0].sizes.contains("shear_area_y"));
  const Deck box = read(subdyn_format, with_replaced(new_subdyn, "3 FEMMod", "1 FEMMod"));
  EXPECT_NEAR(box.sections[0].sizes.at("iy").number(), (2 - 1.8 * std::pow(0.8, 3)) / 12, 1e-12);
}

TEST_F(WindFiles, SoilActsOnlyWhereAReactionIsFree) {
  const auto freed = with_replaced(old_subdyn, "7 1 1 1 1 1 1", "7 0 1 0 1 0 1");
  EXPECT_THAT(error(subdyn_format, freed), HasSubstr("'soil.txt', which is missing"));
  scratch.write("soil.txt", "! Pile head\n5e8 Kxx\n-2e9 Kxty\nKtyty 1e10\n3e9 Kzz\n0 Mxx\n");
  const Deck deck = read(subdyn_format, freed);
  const int foot = deck.sets.at("base").nodes[0];
  EXPECT_EQ(deck.cases[0].supports.size(), 3);
  EXPECT_DOUBLE_EQ(spring_term(deck, foot, 0, 0), 5e8);
  EXPECT_DOUBLE_EQ(spring_term(deck, foot, 0, 4), -2e9);
  EXPECT_DOUBLE_EQ(spring_term(deck, foot, 4, 4), 1e10);
  EXPECT_THAT(tokens_named(deck, "SSI 1 Kzz"), ElementsAre("3e9"));
  EXPECT_EQ(tokens_named(deck, "SSI 1 stiffness").size(), 4);

  scratch.write("soil.txt", "5e8 Kxx\n-9e9 Kxty\n1e10 Ktyty\n");
  EXPECT_THAT(error(subdyn_format, freed), HasSubstr("negative stiffness"));
  scratch.write("soil.txt", "5e8 Kxx\n100 Mxx\n");
  EXPECT_THAT(error(subdyn_format, freed), HasSubstr("soil.txt:2: a mass term"));
}

TEST_F(WindFiles, SubDynSectionsKeepTheirAxes) {
  const Deck deck = read(subdyn_format, new_subdyn);
  const auto& box = deck.sections.at(0);
  EXPECT_EQ(box.shape, "box");
  EXPECT_EQ(box.sizes.at("width").number(), 2);
  EXPECT_NEAR(box.orientation.value_or(Triple{})[0], -1, 1e-12);
  const auto& arbitrary = deck.sections.at(1);
  EXPECT_EQ(arbitrary.orientation.value_or(Triple{})[2], -1);
  EXPECT_EQ(arbitrary.sizes.at("iy").number(), 0.04);
  // No isotropic material has so low a shear modulus.
  const double shear = deck.materials[arbitrary.material].shear_moduli[0].number();
  EXPECT_DOUBLE_EQ(shear * arbitrary.sizes.at("torsion_constant").number(), 1e10 * 0.07);
  EXPECT_DOUBLE_EQ(shear * arbitrary.sizes.at("shear_area_y").number(), 1e10 * 0.2);
}

TEST_F(WindFiles, SubDynLinksSpringsAndCablesAreRead) {
  const Deck deck = read(subdyn_format, new_subdyn);
  ASSERT_EQ(deck.rigid_links.size(), 1);
  EXPECT_EQ(deck.rigid_links[0].reference, 3);
  EXPECT_THAT(deck.rigid_links[0].nodes, ElementsAre(2, 4));
  EXPECT_THAT(bodies_on(deck, 2), ElementsAre(60, 80, 80, 0));
  EXPECT_DOUBLE_EQ(spring_term(deck, 5, 1, 1), 100);
  EXPECT_DOUBLE_EQ(spring_term(deck, 4, 3, 3), 500);
  EXPECT_DOUBLE_EQ(beam_mass(deck, "member 6"), 3 * std::sqrt(41));
  EXPECT_EQ(deck.masses.back().inertia[2][0].number(), 2);
  EXPECT_EQ(deck.masses.back().offset[1], 0.2);
}

TEST_F(WindFiles, WhatSubDynHasBeyondTheModelIsRefusedAtOnce) {
  const auto text =
      with_replaced(with_replaced(new_subdyn, "1e8 3 0", "1e8 3 500"), "10 1", "10 3");
  EXPECT_THAT(error(subdyn_format, text),
              AllOf(HasSubstr("main.dat:7: JointType 3"), HasSubstr("pretension")));
}

TEST_F(WindFiles, AFaultySubDynFileNamesItsLine) {
  for (const auto& [old, with, message] : std::vector<std::array<const char*, 3>>{
           {"2 NJoints", "3 NJoints", ":6: NJoints is 3, but its table ends after 2"},
           {"1 NCmass", "0 NCmass", ":28: NCmass is 0, but its table has more"},
           {"1 7 3 1 2", "1 7 9 1 2", ":22: refers to joint 9"},
           {"3 0 0 10", "3 0 0 -20", ":22: member 1 has a length of 0"},
           {"3 0 0 10", "7 0 0 10", ":10: defines joint 7 again"},
           {"6 0.06", "6 60", ":26: XsecT is 60"},
           {"6 0.06", "nan 0.06", ":26: XsecD is 'nan'"},
           {"2 NDiv", "", "has no setting NDiv"}})
    EXPECT_THAT(error(subdyn_format, with_replaced(old_subdyn, old, with)), HasSubstr(message));
}

TEST_F(WindFiles, AnElastoDynTowerHasItsAdjustedProperties) {
  const Deck deck = read(elastodyn_format, elastodyn_main);
  EXPECT_NEAR(beam_mass(deck, "tower"), 1.5 * 3000 * 80, 1e-6);
  const auto& foot = deck.sections[0];
  const double modulus = deck.materials[0].youngs_moduli[0].number();
  EXPECT_EQ(foot.orientation, global_axes[0]);
  EXPECT_DOUBLE_EQ(modulus * foot.sizes.at("iy").number(), 8e11);
  EXPECT_DOUBLE_EQ(modulus * foot.sizes.at("iz").number(), 3e11);
  EXPECT_THAT(named_formula(deck, foot.sizes.at("iy")), HasSubstr("AdjFASt"));
  EXPECT_DOUBLE_EQ(deck.nodes[deck.masses[0].node].place[2], 34);
  EXPECT_THAT(deck.notes, Contains(HasSubstr("the file of that name beside the deck")));
}

TEST_F(WindFiles, AnElastoDynRotorIsRigid) {
  const Deck deck = read(elastodyn_format, elastodyn_main);
  const auto sums = bodies_on(deck, deck.sets.at("top").nodes.at(0));
  const double blades = 3 * 1000 * (7 * 7 + 17 * 17 + 27 * 27 + 37 * 37);
  EXPECT_DOUBLE_EQ(sums[0], 400 + 20000 + 5000 + 12000);
  EXPECT_NEAR(sums[1], 730 + blades + 17000 * 9 + 20000, 1e-6);
  EXPECT_NEAR(sums[3], 100000 + blades / 2 + 17000 * 25, 1e-6);
  EXPECT_EQ(tokens_named(deck, "AdjBlMs").size(), 1);

  const Deck yawed = read(elastodyn_format, with_replaced(elastodyn_main, "0 NacYaw", "90 NacYaw"));
  EXPECT_NEAR(bodies_on(yawed, yawed.sets.at("top").nodes[0])[2], sums[1], 1e-6);
  const Deck two = read(elastodyn_format, with_replaced(elastodyn_main, "3 NumBl", "2 NumBl"));
  EXPECT_NEAR(bodies_on(two, two.sets.at("top").nodes[0])[3], 100000 + 13000 * 25, 1e-6);
}

TEST_F(WindFiles, ElastoDynNeedsAllItsFiles) {
  EXPECT_THAT(error(elastodyn_format, elastodyn_tower), HasSubstr("Give ElastoDyn's main file"));
  EXPECT_THAT(error(elastodyn_format, with_replaced(elastodyn_main, "tower.dat", "none.dat")),
              HasSubstr("none.dat', which is missing"));
  EXPECT_THAT(error(elastodyn_format, with_replaced(elastodyn_main, "blade.dat", "none.dat")),
              HasSubstr("the missing blade file 'none.dat'"));
  scratch.write("tower.dat", with_replaced(elastodyn_tower, "1.0 FA", "1.1 FA"));
  EXPECT_THAT(error(elastodyn_format, with_replaced(elastodyn_main, "False", "True")),
              AllOf(HasSubstr("FAStTunr(1)"), HasSubstr("Furling")));
}

TEST_F(WindFiles, AWindIoPileIsHeldBelowTheMudline) {
  const Deck deck = read(windio_format, windio_1);
  EXPECT_NEAR(beam_mass(deck, "tower"), 8800 * 50 * (tube_area(5.5, 0.04) + tube_area(4.5, 0.02)),
              1);
  EXPECT_NEAR(beam_mass(deck, "monopile"), 8000 * 60 * tube_area(6, 0.05), 1e-6);
  const int mudline = deck.sets.at("mudline").nodes.at(0);
  EXPECT_NEAR(deck.nodes[mudline].place[2], -21.3, 1e-9);
  EXPECT_EQ(deck.cases[0].supports.size(), 6 * (mudline + 1));
  EXPECT_EQ(bodies_on(deck, deck.sets.at("transition").nodes.at(0))[0], 1e5);
  EXPECT_THAT(deck.notes, Contains(HasSubstr("[[model.masses]]")));
  for (std::size_t i = 1; i < deck.nodes.size(); ++i)
    EXPECT_GT(deck.nodes[i].place[2] - deck.nodes[i - 1].place[2], 1);
}

TEST_F(WindFiles, WindIoParametersViewTheirNumbers) {
  const Deck deck = read(windio_format, windio_1);
  EXPECT_THAT(tokens_named(deck, "tower thickness"), ElementsAre("0.04", "0.04", "0.02", "0.02"));
  EXPECT_THAT(tokens_named(deck, "steel E"), ElementsAre("200.e+009", "80e9"));
  EXPECT_EQ(deck.sources.place(tokens_named(deck, "tower thickness 3").at(0)).line, 14);
  EXPECT_EQ(named_formula(deck, deck.materials.at(1).density),
            "(tower outfitting_factor * steel rho)");
}

TEST_F(WindFiles, WindIo2GivesTheRotorAndNacelle) {
  const Deck deck = read(windio_format, windio_2);
  EXPECT_NEAR(beam_mass(deck, "tower"), 8000 * 80 * tube_area(5, 0.03), 1e-6);
  EXPECT_NEAR(bodies_on(deck, deck.sets.at("top").nodes.at(0))[0], 37000, 1e-6);
  const auto& hub = deck.masses.at(1);
  EXPECT_NEAR(hub.offset[2], 2.5, 1e-12);
  EXPECT_NEAR(hub.inertia[0][2].number(), -std::sqrt(3) / 4, 1e-12);
  EXPECT_NEAR(deck.masses.at(2).inertia[1][1].number(), 50 * (std::pow(42, 3) - 8), 10);
  EXPECT_EQ(deck.cases[0].supports.size(), 6);
}

TEST_F(WindFiles, AFaultyOrUnsupportedWindIoFileSaysWhy) {
  for (const auto& [old, with, message] : std::vector<std::array<const char*, 3>>{
           {"  tower:", "  jacket: {n_legs: 4}\n  tower:", ":3: components.jacket"},
           {"[6, 4]", "[6]",
            ":9: components.tower.outer_shape_bem.outer_diameter: has a grid of 2"},
           {"[6, 4]", "[6, 4", "is not valid YAML"},
           {"[6, 4]", "[6, 0.01]", "has a wall of"},
           {"[10, 110]", "[10, 10]", "does not rise"},
           {"0.50001, 1]", "0.4, 1]", ":14: has stations that do not span"},
           {"name: steel", "name: iron", "is 'steel', which is not among"},
           {"200.e+009", "[1, 2, 3]", "orthotropic"},
           {"{water_depth: 21.3}", "!include site.yaml", "!include is not read"}})
    EXPECT_THAT(error(windio_format, with_replaced(windio_1, old, with)), HasSubstr(message));
  EXPECT_THAT(error(windio_format, "components: " + std::string(5000, '[')),
              HasSubstr("main.dat:1"));
}

TEST_F(WindFiles, DamagedFilesAreReadOrRejected) {
  const std::array<std::pair<const Format*, const std::string*>, 5> samples{
      {{&subdyn_format, &old_subdyn},
       {&subdyn_format, &new_subdyn},
       {&elastodyn_format, &elastodyn_main},
       {&windio_format, &windio_1},
       {&windio_format, &windio_2}}};
  const std::array scraps{"",   "0", "-", " ", "\n",    "9e29", "1e-29",
                          "\"", "[", "}", ",", "*zero", "5"};
  std::minstd_rand random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const auto& [format, sample] = samples[trial % samples.size()];
    std::string text = *sample;
    for (int edit = 0; edit <= trial % 3; ++edit) {
      const auto start = random() % text.size();
      const auto length = random() % 3;
      text.replace(start, length, scraps[random() % scraps.size()]);
    }
    try {
      for (const auto& section : read(*format, text).sections)
        for (const auto& [key, size] : section.sizes)
          ASSERT_TRUE(size.number() > 0 && std::isfinite(size.number())) << key << '\n' << text;
    } catch (const InputError&) {
      continue;
    }
  }
}

}  // namespace
}  // namespace fieldcast::decks
