#include <numbers>

#include "core/files.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/mesh/selection.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {
namespace {

using namespace fem;
using std::numbers::pi;

double volume_of(const Mesh& mesh) { return measure_of(mesh.cells, mesh.points); }

Geometry geometry_of(const StudyFolder& part) { return {part.study.root, part.study.inputs}; }

std::string mesh_error(const std::string& keys, const std::string& geo = block_geo) {
  return error_of([&] { static_cast<void>(geometry_of(StudyFolder(keys, geo)).reference()); });
}

/// A version 2.2 mesh of the given element lines, on the corners of two tetrahedra and a pyramid.
MeshInstance read_cells(const std::vector<std::string>& elements, int level = 0) {
  const StudyFolder part("geometry = 'part.msh'");
  std::string text = fmt::format(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n7\n1 0 0 0\n2 1 0 0\n"
      "3 0 1 0\n4 0 0 1\n5 0 0 -1\n60 0.1 0.1 0.5\n7 1 1 0\n$EndNodes\n$Elements\n{}\n",
      elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i)
    text += fmt::format("{} {}\n", i + 1, elements[i]);
  part.folder.write("part.msh", text + "$EndElements\n");
  part.folder.write("part.msh.opt", "a script that must not be run\n");
  return geometry_of(part).reference(level);
}

const char* const holed_plate = R"(
  SetFactory("OpenCASCADE");
  DefineConstant[r = {0.2, Name "Hole radius"}, at = 0.5, thick = 0.2];
  Box(1) = {0, 0, 0, 1, 1, thick};
  Cylinder(2) = {at, 0.5, -1, 0, 0, 2, r};
  BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }
)";

class EachCellShape : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Mesh, EachCellShape, testing::Range(0, 4));

TEST_P(EachCellShape, HasTheBlocksVolumeSurfaceAndGroups) {
  const StudyFolder part(
      fmt::format("geometry = 'part.geo'\nlength_unit = 'mm'\non = ['x1', 'z0']\n"
                  "parameters = {{ a = 2000, b = 3000, c = 500, cells = {} }}",
                  GetParam()));
  const auto geometry = geometry_of(part);
  for (const int level : {0, 1}) {
    const Mesh& mesh = *geometry.reference(level).mesh;
    EXPECT_NEAR(volume_of(mesh), 3, 1e-10);
    EXPECT_NEAR(std::pow(mean_cell_size(mesh), 3) * mesh.cells.size(), 3, 1e-10);
    EXPECT_NEAR(measure_of(mesh.surface, mesh.points), 17, 1e-10);
    EXPECT_NEAR(measure_of(Selection(part.study.root, {}).faces(mesh, {}), mesh.points), 7.5,
                1e-10);
    EXPECT_EQ(mesh.part_count, 1);

    const Point point(1.234, 0.567, 0.1);
    const auto location = Locator(mesh).find(point, {});
    EXPECT_LT((interpolate(mesh.cells[location.cell], location.shapes, mesh.points) - point).norm(),
              1e-9);
    EXPECT_THAT(error_of([&] {
                  static_cast<void>(Locator(mesh).find({1234, 1, 0}, {}));
                }),
                HasSubstr("outside the body"));
  }
  EXPECT_EQ(geometry.reference(1).mesh->cells.size(), 8 * geometry.reference().mesh->cells.size());
}

TEST(Mesh, KeepsCurvedGeometryThroughEveryFileFormatAndSubdivision) {
  const double exact = 0.2 * (1 - pi * 0.04);
  for (const auto* options :
       {"Mesh.MshFileVersion = 2.2;", "Mesh.MshFileVersion = 2.2; Mesh.Binary = 1;",
        "Mesh.MshFileVersion = 4.1;", "Mesh.MshFileVersion = 4.1; Mesh.Binary = 1;"}) {
    const StudyFolder part("geometry = 'part.geo'", holed_plate + fmt::format(R"({}
        Mesh.MeshSizeMax = 0.15; Mesh.ElementOrder = 2; Mesh 3; Save "saved.msh";)",
                                                                              options));
    const double meshed = volume_of(*geometry_of(part).reference().mesh);
    EXPECT_NEAR(meshed, exact, 2e-4 * exact);

    const Geometry saved(Section::parse("geometry = 'saved.msh'", part.folder.path() / "s"), {});
    EXPECT_NEAR(volume_of(*saved.reference().mesh), meshed, 1e-12);
    EXPECT_NEAR(volume_of(*saved.reference(1).mesh), meshed, 1e-12);
    EXPECT_EQ(saved.reference(1).mesh->cells.size(), 8 * saved.reference().mesh->cells.size());
  }
}

TEST(Mesh, GluesTheSolidsOfAStepFileAndReadsItsMillimetres) {
  const StudyFolder part("geometry = 'part.geo'", R"(SetFactory("OpenCASCADE");
      Box(1) = {0, 0, 0, 10, 10, 10}; Box(2) = {10, 2, 2, 10, 5, 5}; Save "two.step";)");
  EXPECT_EQ(geometry_of(part).reference().mesh->part_count, 1);
  part.folder.write("two.step.opt", "a script that must not be run\n");
  const Geometry step(
      Section::parse("geometry = 'two.step'\nmesh_size = 0.005", part.folder.path() / "s"), {});
  EXPECT_NEAR(volume_of(*step.reference().mesh), 1250e-9, 1e-15);
  EXPECT_EQ(step.reference().mesh->part_count, 1);
  EXPECT_EQ(std::ranges::count(step.reference().mesh->groups, 3, &Group::dimension), 2);
}

TEST(Mesh, TakesCellsOfEitherOrientationAndCellsListedOnceForEachGroup) {
  const auto mesh = read_cells({"4 2 1 1 1 2 3 4", "4 2 1 1 1 2 3 5", "4 2 2 1 1 2 3 5"}).mesh;
  EXPECT_NEAR(volume_of(*mesh), 1.0 / 3, 1e-14);
}

TEST(Mesh, NamesWhatIsWrongWithAFile) {
  const auto error = [](const std::vector<std::string>& cells) {
    return error_of([&] { read_cells(cells); });
  };
  EXPECT_THAT(error({"4 2 1 1 1 2 3 4", "4 2 1 1 1 3 2 60"}), HasSubstr("inverted"));
  EXPECT_THAT(error({"4 2 1 1 1 2 3 7"}), HasSubstr("flat"));
  EXPECT_THAT(error({"2 2 1 1 1 2 3"}),
              AllOf(HasSubstr("surface mesh"), HasSubstr("Physical Volume")));
  EXPECT_THAT(error({"7 2 1 1 1 2 7 3 4"}), AllOf(HasSubstr("Pyramid"), HasSubstr("tetrahedra")));

  const std::string geo = "geometry = 'part.geo'\n";
  EXPECT_THAT(mesh_error("geometry = 'none.geo'"),
              HasSubstr("study.toml:1: geometry: there is no file"));
  EXPECT_THAT(mesh_error(geo, "Point(1) = {0, 0;"), HasSubstr("syntax error"));
  EXPECT_THAT(mesh_error(geo, "Point(1) = {0, 0, 0};"), HasSubstr("no volume"));
  EXPECT_THAT(mesh_error(geo + "parameters.cell = 1"), HasSubstr("Did you mean 'cells'?"));
  EXPECT_THAT(mesh_error(geo + "parameters.a = 2", "DefineConstant[a = 1]; a = 1;"),
              HasSubstr("would be lost"));
  EXPECT_THAT(mesh_error(geo + "mesh_size = 1e-5"), HasSubstr("length_unit"));

  const StudyFolder disguised("geometry = 'part.msh'");
  disguised.folder.write("part.msh", block_geo);
  EXPECT_THAT(error_of([&] { geometry_of(disguised); }), HasSubstr("not a Gmsh mesh"));

  disguised.folder.write("part.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n7\n1 0 0");
  EXPECT_THAT(error_of([&] { geometry_of(disguised); }), HasSubstr("part.msh: is cut short"));
  const StudyFolder half_copied("geometry = 'part.step'");
  half_copied.folder.write("part.step", "ISO-10303-21;\nHEADER;\n");
  EXPECT_THAT(error_of([&] { geometry_of(half_copied); }), HasSubstr("part.step: is cut short"));

  const StudyFolder unended(geo);
  unended.folder.write("part.geo", "a = 1;\nb = 2; c = 3;");
  EXPECT_THAT(error_of([&] { geometry_of(unended); }), HasSubstr("part.geo:2: Gmsh would skip"));
}

TEST(Morph, MovesTheNodesOfOneMeshUntilThatWouldSpoilIt) {
  const StudyFolder part(R"(
    geometry = "part.geo"
    mesh_size = 0.1
    parameters = { r = "r", at = "at", thick = "thick" }
    inputs = { r.range = [0.1, 0.3], at.range = [0.1, 0.9], thick.range = [0.1, 0.3] })",
                         holed_plate);
  const auto geometry = geometry_of(part);
  const auto moved = geometry.at(std::vector{0.25, 0.55, 0.27});
  EXPECT_TRUE(moved.same_cells);
  EXPECT_EQ(moved.mesh->cells, geometry.reference().mesh->cells);
  EXPECT_NEAR(volume_of(*moved.mesh), 0.27 * (1 - pi * 0.0625), 1e-5);

  const auto fresh = geometry.at(std::vector{0.1, 0.89, 0.2});
  EXPECT_FALSE(fresh.same_cells);
  EXPECT_THAT(fresh.notes, testing::Contains(HasSubstr("meshed afresh")));
  EXPECT_NEAR(volume_of(*fresh.mesh), 0.2 * (1 - pi * 0.01), 1e-4);

  EXPECT_EQ(digest_of(*geometry_of(part).at(std::vector{0.1, 0.89, 0.2}).mesh),
            digest_of(*fresh.mesh));
}

TEST(Morph, KeepsTheCellsOfAStructuredMesh) {
  const StudyFolder part(
      "geometry = 'part.geo'\nparameters = { a = 'a', cells = 1 }\ninputs.a.range = [1, 2]");
  const auto moved = geometry_of(part).at(std::vector{1.9});
  EXPECT_TRUE(moved.same_cells);
  EXPECT_NEAR(volume_of(*moved.mesh), 1.9, 1e-10);
}

}  // namespace
}  // namespace fieldcast::test
