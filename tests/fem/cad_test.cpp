#include <nlohmann/json.hpp>
#include <numbers>

#include "core/files.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/survey.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {
namespace {

using std::numbers::pi;
using testing::ElementsAre;

/// Exports a script's solids, in millimetres, as a CAD program would, and returns the file's path.
std::string step_of(const Scratch& folder, const std::string& script) {
  folder.write("cad.geo", "SetFactory(\"OpenCASCADE\");\n" + script +
                              "\nSave \"cad.step\";\nDelete All;\nSetFactory(\"OpenCASCADE\");\n"
                              "Box(1) = {0, 0, 0, 1, 1, 1};\n");
  static_cast<void>(
      fem::Geometry(Section::parse("geometry = 'cad.geo'", folder.path() / "s"), {}).reference());
  return folder.path() / "cad.step";
}

Json survey_of(const std::string& geometry, const std::string& more = "",
               const std::filesystem::path& paraview = {}) {
  const auto text = fmt::format("[model]\ngeometry = '{}'\n{}", geometry, more);
  return fem::survey_mesh(Study(Section::parse(text, "part.toml")), paraview);
}

const std::string bracket = source_path("examples/bracket/bracket.step");

TEST(Cad, SolidsHaveTheirNumbersAndTheNamesOfTheirParts) {
  const auto survey = survey_of(bracket, "mesh_size = 0.012");
  EXPECT_EQ(survey["parts"], 1);
  ASSERT_EQ(survey["regions"].size(), 2);
  EXPECT_THAT(survey["regions"][0]["names"], ElementsAre("1", "Bracket"));
  EXPECT_THAT(survey["regions"][1]["names"], ElementsAre("2", "Bush"));
  const double bush = pi * (16 * 16 - 10 * 10) * 18e-9;
  EXPECT_NEAR(survey["regions"][1]["volume"], bush, 2e-3 * bush);

  double shared = 0;
  for (const auto& surface : survey["surfaces"])
    if (surface["regions"].size() == 2) shared += surface["area"].get<double>();
  EXPECT_NEAR(shared, 2 * pi * 16 * 10e-6, 2e-6);
}

TEST(Cad, RoundingDoesNotDecideWhichSideOfAConditionASurfaceIsOn) {
  const auto selections = survey_of(bracket, R"(mesh_size = 0.012
    loads = [{ where = "y^2 + (z - 0.07)^2 <= 0.01^2" }, { where = "x == 0.014" },
             { where = "z <= 0" }, { where = "z > 0" }, { where = "z >= 0" }])")["selections"];
  const double bore = 2 * pi * 10 * 18e-6;
  EXPECT_NEAR(selections[0]["area"], bore, 2e-3 * bore);
  EXPECT_NEAR(selections[1]["area"], pi * (16 * 16 - 10 * 10) * 1e-6, 1e-6);
  EXPECT_NEAR(selections[2]["area"], (90 * 80 - 4 * pi * 4.5 * 4.5) * 1e-6, 1e-6);
  for (const int exact : {0, 1, 2}) {
    EXPECT_EQ(selections[exact]["whole"].size(), 1) << exact;
    EXPECT_TRUE(selections[exact]["part"].empty()) << exact;
  }
  // A strict comparison leaves out the foot, and nothing of the faces that touch it.
  EXPECT_TRUE(selections[3]["part"].empty());
  EXPECT_EQ(selections[3]["whole"].size() + 1, selections[4]["whole"].size());
  EXPECT_TRUE(selections[4]["part"].empty());
  EXPECT_THAT(error_of([] {
                survey_of(bracket,
                          "mesh_size = 0.012\nloads = [{ where = 'y^2 + (z - 0.07)^2 < 0.01^2' }]");
              }),
              HasSubstr("holds at no node"));
}

TEST(Cad, FacesGoByTheirNumbersOnEveryMeshAndCanBeExcepted) {
  const Scratch folder;
  const auto box = step_of(folder, "Box(1) = {0, 0, 0, 10, 20, 40};");
  for (const double size : {0.02, 0.007}) {
    const auto survey = survey_of(box,
                                  fmt::format(R"(mesh_size = {}
      loads = [{{ on = 6 }}, {{ where = "1", except = [5, 6] }}, {{ on = [1, 6], except = 1 }}])",
                                              size),
                                  folder.path() / "faces.vtu");
    ASSERT_EQ(survey["surfaces"].size(), 6);
    EXPECT_THAT(survey["surfaces"][5]["normal"], ElementsAre(0, 0, testing::Gt(0.999999)));
    const auto& selections = survey["selections"];
    EXPECT_NEAR(selections[0]["area"], 200e-6, 1e-12);
    EXPECT_NEAR(selections[1]["area"], 2400e-6, 1e-12);
    EXPECT_THAT(selections[1]["whole"], ElementsAre("1", "2", "3", "4"));
    EXPECT_THAT(selections[2]["whole"], ElementsAre("6"));
    EXPECT_THAT(read_file(folder.path() / "faces.vtu"), HasSubstr("model.loads[2].where"));
  }
  EXPECT_THAT(error_of([&] { survey_of(box, "loads = [{ on = 1, except = 1 }]"); }),
              HasSubstr("model.loads[1].except: leaves no face"));
  EXPECT_THAT(error_of([&] { survey_of(box, "mesh_size = 5"); }),
              HasSubstr("Give mesh_size with its unit"));
}

TEST(Cad, SmallHolesInALargePlateKeepTheirShapeByDefault) {
  const Scratch folder;
  const auto survey = survey_of(step_of(folder, R"(Box(1) = {0, 0, 0, 600, 300, 12};
      For i In {0:3}
        Cylinder(2 + i) = {20 + 186 * i, 12, -1, 0, 0, 14, 1 + i};
      EndFor
      BooleanDifference{ Volume{1}; Delete; }{ Volume{2:5}; Delete; })"));
  std::vector<double> radii;
  for (const auto& surface : survey["surfaces"])
    if (surface["normal"].is_null())
      radii.push_back(surface["area"].get<double>() / (2 * pi * 12e-6));
  std::ranges::sort(radii);
  ASSERT_EQ(radii.size(), 4);
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(radii[i], 1 + i, 0.02 * (1 + i));
  EXPECT_LT(survey["cells"], 20000);
}

TEST(Cad, WhatTwoSolidsShareCountsOnceAndIsReported) {
  const Scratch folder;
  const auto survey =
      survey_of(step_of(folder, "Box(1) = {0, 0, 0, 10, 10, 10}; Box(2) = {8, 2, 2, 10, 5, 5};"),
                "mesh_size = 0.005");
  EXPECT_NEAR(survey["regions"][0]["volume"], 1000e-9, 1e-15);
  EXPECT_NEAR(survey["regions"][1]["volume"], 200e-9, 1e-15);
  EXPECT_EQ(survey["surfaces"].back()["name"], std::to_string(survey["surfaces"].size()));
  EXPECT_THAT(survey["notes"].dump(), HasSubstr("Solids 1 and 2 overlap"));
}

}  // namespace
}  // namespace fieldcast::test
