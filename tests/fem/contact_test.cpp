#include <numbers>

#include "core/random.hpp"
#include "fem/mesh/geometry.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {
namespace {

/// Two bars of that `size` each, end to end with a gap between them, and each of its own material.
std::string bars_geo(double size, double gap, const std::string& more = "") {
  return fmt::format(R"(SetFactory("OpenCASCADE"); s = {}; Mesh.MeshSizeMin = s / 3;
      Box(1) = {{0, 0, 0, s, s / 2, s / 2}}; Box(2) = {{s * (1 + {}), 0, 0, s, s / 2, s / 2}};
      Physical Volume("a") = 1; Physical Volume("b") = 2;
      Physical Surface("hot") = 1; Physical Surface("cold") = 8;
      {})",
                     size, gap, more);
}

/// The flow through such bars, over that of one bar with perfect contact.
double share_of_flow(const std::string& script, double size, const std::string& file = "part.geo") {
  const StudyFolder part("geometry = 'part.geo'", script);
  if (file != "part.geo") static_cast<void>(fem::Geometry(part.study.root, {}).reference());
  const auto solved =
      solve(fem::make_heat_model, Study(part.folder.write("s.toml", fmt::format(R"(
      outputs.flow = {{ quantity = "heat_flow", of = "in" }}
      [model]
      geometry = "{}"
      length_unit = "m"
      materials = [{{ region = "a", conductivity = 20 }}, {{ region = "b", conductivity = 60 }}]
      boundaries = [{{ name = "in", on = "hot", temperature = 90 }}, {{ on = "cold", temperature = 10 }}])",
                                                                                file))));
  return std::abs(solved["flow"]) / (80 * size / 4 / (1.0 / 20 + 1.0 / 60));
}

TEST(Contact, SolidsWithinTheToleranceAreJoinedAtAnyScale) {
  RandomStream random(4, "gaps");
  for (const double size : {0.01, 1.0, 30.0})
    for (const double gap : {0.0, 1e-5 * random.uniform(), -1e-5 * random.uniform()})
      EXPECT_NEAR(share_of_flow(bars_geo(size, gap), size), 1, 1e-4) << size << " " << gap;
  EXPECT_NEAR(share_of_flow(bars_geo(1, 0, "Mesh 3;"), 1), 1, 1e-6);
}

TEST(Contact, ANarrowGapIsRefusedAndAWideOneKept) {
  EXPECT_THAT(error_of([] { share_of_flow(bars_geo(1, 1e-4), 1); }), HasSubstr("all but touch"));
  EXPECT_NEAR(share_of_flow(bars_geo(1, 1e-2), 1), 0, 1e-6);
}

TEST(Contact, FixedCellsAreJoinedIfTheyMatchAndRefusedIfNot) {
  const std::string bricks = R"(Transfinite Curve{1:12} = 3; Transfinite Curve{13:24} = n;
      Transfinite Surface{:}; Recombine Surface{:}; Transfinite Volume{:};)";
  const std::string save = "Mesh 3; Save \"saved.msh\";";
  for (const char* file : {"part.geo", "saved.msh"})
    EXPECT_NEAR(share_of_flow(bars_geo(1, 1e-7, fmt::format("n = 3;{}{}", bricks, save)), 1, file),
                1, 1e-6)
        << file;
  for (const auto& [gap, points] : {std::pair{0.0, 4}, {0.0, 5}, {-0.2, 3}})
    EXPECT_THAT(error_of([&, gap = gap, points = points] {
                  share_of_flow(bars_geo(1, gap, fmt::format("n = {};{}", points, bricks)), 1);
                }),
                HasSubstr("cells do not match"));
}

TEST(Contact, WhatTwoVolumesShareCountsOnceAndCannotHaveTwoMaterials) {
  const StudyFolder part("geometry = 'part.geo'", bars_geo(1, -0.25));
  const auto meshed = fem::Geometry(part.study.root, {}).reference();
  EXPECT_NEAR(measure_of(meshed.mesh->cells, meshed.mesh->points), 1.75 / 4, 1e-12);
  EXPECT_EQ(meshed.mesh->part_count, 1);
  EXPECT_THAT(error_of([] { share_of_flow(bars_geo(1, -0.25), 1); }), HasSubstr("covers cells"));
}

TEST(Contact, AGroupKeepsAFaceThatGluingCuts) {
  const StudyFolder part("geometry = 'part.geo'", R"(SetFactory("OpenCASCADE");
      Box(1) = {0, 0, 0, 2, 2, 1}; Cylinder(2) = {1, 1, 1, 0, 0, 1, 0.5}; Mesh.MeshSizeMax = 0.4;
      Physical Surface("deck") = 6; Physical Surface("lid") = 8;)");
  const auto mesh = fem::Geometry(part.study.root, {}).reference().mesh;
  EXPECT_EQ(mesh->part_count, 1);
  ASSERT_EQ(mesh->groups.size(), 2U);
  for (const auto& group : mesh->groups)
    EXPECT_NEAR(measure_of(group.boundary, mesh->points),
                group.name == "deck" ? 4 : std::numbers::pi / 4, 2e-3)
        << group.name;
}

TEST(Contact, AShapeInputMayPartSolidsOrBringThemTogether) {
  for (const std::string cells : {"",
                                  "Transfinite Curve{:} = 3; Transfinite Surface{:}; Recombine "
                                  "Surface{:}; Transfinite Volume{:};"})
    for (const double nominal : {0.0, 0.1}) {
      const StudyFolder part(
          fmt::format("geometry = 'part.geo'\nparameters.gap = 'gap'\n"
                      "inputs.gap = {{ range = [0, 0.1], nominal = {} }}",
                      nominal),
          R"(SetFactory("OpenCASCADE"); DefineConstant[gap = 0]; Mesh.MeshSizeMin = 0.5;
          Box(1) = {0, 0, 0, 1, 1, 1}; Box(2) = {1 + gap, 0, 0, 1, 1, 1};)" +
              cells);
      const fem::Geometry geometry(part.study.root, part.study.inputs);
      EXPECT_EQ(geometry.at(std::vector{0.0}).mesh->part_count, 1);
      EXPECT_EQ(geometry.at(std::vector{0.1}).mesh->part_count, 2);
    }
}

}  // namespace
}  // namespace fieldcast::test
