#include <numbers>
#include <sstream>

#include "core/files.hpp"
#include "core/random.hpp"
#include "fem/mesh/geometry.hpp"
#include "tests/fem/fixtures.hpp"

namespace fieldcast::test {
namespace {

/// Meshes a script, with these further keys.
fem::MeshInstance mesh_script(const Scratch& folder, const std::string& script,
                              const std::string& keys = "") {
  folder.write("part.geo", script + "\n");
  return fem::Geometry(Section::parse("geometry = 'part.geo'\n" + keys, folder.path() / "s"), {})
      .reference();
}

double volume_in(const fem::MeshInstance& meshed) {
  return measure_of(meshed.mesh->cells, meshed.mesh->points);
}

/// A text mesh of version 2 as converters write it: `tag` gives each cell's elementary tag from its
/// physical one, or a negative number for none.
std::string retagged(const std::string& mesh, int (*tag)(int)) {
  std::istringstream lines(mesh);
  std::string result;
  bool has_cells = false;
  for (std::string line; std::getline(lines, line); result += line + "\n") {
    has_cells = has_cells || line == "$Elements";
    std::istringstream words(line);
    int number = 0, type = 0, count = 0, physical = 0, elementary = 0;
    std::string nodes;
    if (!has_cells ||
        !std::getline(words >> number >> type >> count >> physical >> elementary, nodes))
      continue;
    line = tag(physical) < 0
               ? fmt::format("{} {} 1 {}{}", number, type, physical, nodes)
               : fmt::format("{} {} 2 {} {}{}", number, type, physical, tag(physical), nodes);
  }
  return result;
}

// A bar of two materials between two temperatures, whose flow is exact on any mesh. Its groups
// overlap, and share their numbers across dimensions.
TEST(GmshFiles, AMeshSavedInEveryDialectGivesOneAnswer) {
  RandomStream random(16, "dialects");
  for (const int order : {1, 2}) {
    const double first = 0.3 + random.uniform(), second = 0.3 + random.uniform();
    const double width = 0.3 + 0.3 * random.uniform();
    const Scratch folder;
    std::vector<std::string> files;
    std::string saves;
    const auto save = [&](const std::string& options) {
      files.push_back(fmt::format("{}.msh", files.size()));
      saves += fmt::format("{} Save \"{}\";\n", options, files.back());
    };
    const auto save_each_version = [&] {
      for (const double version : {2.2, 4.0, 4.1})
        for (const int binary : {0, 1})
          if (version != 4.0 || binary == 0)
            save(fmt::format("Mesh.MshFileVersion = {}; Mesh.Binary = {};", version, binary));
    };
    save_each_version();
    save("Mesh.SaveAll = 1;");
    save("Mesh.SaveAll = 0; Mesh.SaveParametric = 1;");
    saves += fmt::format(
        "Mesh.SaveParametric = 0; Mesh.PartitionCreateGhostCells = {}; PartitionMesh {};\n",
        order - 1, 2 + random.below(3));
    save_each_version();
    save("Mesh.SaveAll = 1;");
    saves += "Mesh.PartitionSplitMeshFiles = 1; Save \"piece.msh\";";
    const auto script = fmt::format(R"(SetFactory("OpenCASCADE");
        Box(1) = {{0, 0, 0, {0}, {2}, 0.4}}; Box(2) = {{{0}, 0, 0, {1}, {2}, 0.4}}; Coherence;
        Physical Volume("a", 1) = 1; Physical Volume("b", 2) = 2; Physical Volume("all", 3) = {{1, 2}};
        hot[] = Surface In BoundingBox{{-0.01, -1, -1, 0.01, 1, 1}};
        cold[] = Surface In BoundingBox{{{0} + {1} - 0.01, -1, -1, 9, 1, 1}};
        Physical Surface("hot", 1) = hot[]; Physical Surface("cold", 2) = cold[];
        Physical Surface("ends", 3) = {{hot[], cold[]}};
        Mesh.MeshSizeMin = 0.25; Mesh.ElementOrder = {3}; Mesh 3;
        )",
                                    first, second, width, order);
    mesh_script(
        folder,
        script + saves + "Delete All; SetFactory(\"OpenCASCADE\"); Box(1) = {0, 0, 0, 1, 1, 1};");
    const auto text = read_file(folder.path() / "0.msh");
    for (const auto tag :
         {+[](int) { return 0; }, +[](int) { return -1; }, +[](int group) { return group; }}) {
      files.push_back(fmt::format("{}.msh", files.size()));
      folder.write(files.back(), retagged(text, tag));
    }

    const auto solve_on = [&](const std::string& file) {
      return solve(fem::make_heat_model, Study(folder.write("s.toml", fmt::format(R"(
          outputs.flow = {{ quantity = "heat_flow", of = "in" }}
          [model]
          geometry = "{}"
          materials = [{{ region = "a", conductivity = 50 }}, {{ region = "b", conductivity = 200 }}]
          boundaries = [{{ name = "in", on = "hot", temperature = 90 }}, {{ on = "cold", temperature = 10 }}])",
                                                                                  file))));
    };
    const double exact = 80 * width * 0.4 / (first / 50 + second / 200);
    const auto unknowns = solve_on(files[0]).unknowns;
    for (const auto& file : files) {
      const auto solved = solve_on(file);
      EXPECT_NEAR(std::abs(solved["flow"]), exact, 1e-6 * exact) << file;
      EXPECT_EQ(solved.unknowns, unknowns) << file;
    }
    EXPECT_THAT(error_of([&] { solve_on("piece_1.msh"); }), HasSubstr("only some partitions"));
  }
}

TEST(GmshFiles, AScriptIsScaledAsGmshWouldSaveIt) {
  const Scratch folder;
  const std::string script = R"(SetFactory("OpenCASCADE"); Box(1) = {0, 0, 0, 20, 30, 50};
      Mesh.MeshSizeMin = 20; Mesh.ScalingFactor = 0.01;)";
  for (const char* keys : {"", "length_unit = 'cm'", "mesh_size = 0.15"})
    EXPECT_NEAR(volume_in(mesh_script(folder, script, keys)), 0.03, 1e-12) << keys;
  EXPECT_THAT(error_of([&] { mesh_script(folder, script, "length_unit = 'mm'"); }),
              HasSubstr("disagrees with length_unit"));
}

TEST(GmshFiles, AVolumeInNoGroupIsLeftOutUnlessItIsMeant) {
  const Scratch folder;
  const std::string script = R"(SetFactory("OpenCASCADE"); Mesh.MeshSizeMin = 1;
      Box(1) = {0, 0, 0, 1, 1, 1}; Box(2) = {1, 0, 0, 2, 1, 1}; Box(3) = {2.5, 0, 0, 4.5, 1, 1};
      Physical Volume("a") = 1; Physical Volume("b") = 2;)";
  const auto grouped = mesh_script(folder, script, "materials = [{}]");
  EXPECT_NEAR(volume_in(grouped), 3, 1e-9);
  EXPECT_THAT(grouped.notes, testing::ElementsAre(HasSubstr("(3) are left out")));
  EXPECT_NEAR(volume_in(mesh_script(folder, script + "Mesh.SaveAll = 1;")), 7, 1e-9);
  EXPECT_NEAR(volume_in(mesh_script(folder, script, "materials = [{ region = ['a', 'b'] }, {}]")),
              7, 1e-9);
  EXPECT_THAT(error_of([&] { mesh_script(folder, script, "materials = [{ region = 'a' }, {}]"); }),
              HasSubstr("in no Physical Volume (3)"));
}

/// An IGES file in inches, with the loose faces of some boxes, each given by two corners.
std::string iges_of(const std::vector<std::pair<fem::Point, fem::Point>>& boxes,
                    int faces_each = 6) {
  std::map<char, std::pair<std::string, int>> sections;
  const auto add = [&](char section, const std::string& text) {
    auto& [lines, count] = sections[section];
    lines += fmt::format("{:72}{}{:7}\n", text, section, ++count);
  };
  add('S', "Boxes");
  add('G', ",,1Hb,1Hb,1Hb,1Hb,32,308,15,308,15,1Hb,1.,1,2HIN,1,0.01,");
  add('G', "15H20270101.000000,1E-07,100.,1Hb,1Hb,11,0,15H20270101.000000,;");
  for (const auto& [low, high] : boxes)
    for (int face = 0; face < faces_each; ++face) {
      const int entry = sections['D'].second + 1;
      add('D', fmt::format("{:8}{:8}{:8}{:8}{:8}{:8}{:8}{:8}00000000", 128,
                           sections['P'].second + 1, 0, 0, 0, 0, 0, 0));
      add('D', fmt::format("{:8}{:8}{:8}{:8}{:8}", 128, 0, 0, 6, 0));
      const auto data = [&](const std::string& text) {
        add('P', fmt::format("{:64}{:8}", text, entry));
      };
      data("128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,");
      for (int corner = 0; corner < 4; ++corner) {
        fem::Point point;
        for (int i = 0, bits = face / 3 + 2 * corner; i < 3; ++i, bits /= 2)
          point[(face + i) % 3] = (bits % 2 == 0 ? low : high)[(face + i) % 3];
        data(fmt::format("{:f},{:f},{:f},", point.x(), point.y(), point.z()));
      }
      data("0.,1.,0.,1.;");
    }
  add('T', fmt::format("S{:7}G{:7}D{:7}P{:7}", 1, 2, sections['D'].second, sections['P'].second));
  std::string file;
  for (const char section : {'S', 'G', 'D', 'P', 'T'}) file += sections[section].first;
  return file;
}

fem::MeshInstance mesh_cad(const Scratch& folder, const std::string& name, const std::string& text,
                           const std::string& keys) {
  folder.write(name, text);
  return fem::Geometry(
             Section::parse(fmt::format("geometry = '{}'\n{}", name, keys), folder.path() / "s"),
             {})
      .reference();
}

TEST(GmshFiles, TheFacesOfAnIgesFileAreSewnIntoSolidsInItsOwnUnit) {
  const Scratch folder;
  const auto mesh = [&](const std::string& text) {
    return mesh_cad(folder, "part.IGS", text, "mesh_size = 0.05");
  };
  const double cubic_inch = std::pow(0.0254, 3);
  const std::pair<fem::Point, fem::Point> box{{0, 0, 0}, {3, 4, 5}};
  EXPECT_NEAR(volume_in(mesh(iges_of({box}))), 60 * cubic_inch, 1e-12);
  EXPECT_NEAR(volume_in(mesh(iges_of({{{1, 1, 1}, {2, 3, 3}}, box}))), 56 * cubic_inch, 1e-12);
  const auto stacked = mesh(iges_of({box, {{1, 1, 5}, {2, 3, 8}}}));
  EXPECT_NEAR(volume_in(stacked), 66 * cubic_inch, 1e-12);
  EXPECT_EQ(stacked.mesh->part_count, 1);
  for (const double side : {2, 4})
    EXPECT_THAT(error_of([&] {
                  mesh(iges_of({box, {{0, 0, 5}, {3, side, 6}}}));
                }),
                HasSubstr("cannot be told apart"));
  EXPECT_THAT(error_of([&] { mesh(iges_of({box}, 5)); }), HasSubstr("do not close near"));
  EXPECT_THAT(error_of([&] { mesh(iges_of({box}).substr(0, 900)); }), HasSubstr("cut short"));
}

TEST(GmshFiles, SewingKeepsThePolesOfASphere) {
  const Scratch folder;
  mesh_script(folder, R"(SetFactory("OpenCASCADE"); Sphere(1) = {0, 0, 0, 2}; Delete { Volume{1}; }
      Save "skin.brep"; Box(2) = {5, 5, 5, 1, 1, 1}; Mesh.MeshSizeMin = 1;)");
  const auto meshed =
      mesh_cad(folder, "part.brep", read_file(folder.path() / "skin.brep"), "mesh_size = 0.8");
  EXPECT_NEAR(volume_in(meshed), 32 * std::numbers::pi / 3, 0.05);
}

TEST(GmshFiles, ABrepFileIsGluedAndTakesTheStudysUnit) {
  const Scratch folder;
  mesh_script(folder, R"(SetFactory("OpenCASCADE"); Mesh.MeshSizeMin = 10;
      Box(1) = {0, 0, 0, 10, 10, 10}; Box(2) = {10, 2, 2, 10, 5, 5}; Save "saved.brep";)");
  const auto text = read_file(folder.path() / "saved.brep");
  const auto meshed = mesh_cad(folder, "part.brep", text, "length_unit = 'cm'\nmesh_size = 0.06");
  EXPECT_NEAR(volume_in(meshed), 1250e-6, 1e-14);
  EXPECT_EQ(meshed.mesh->part_count, 1);
  EXPECT_EQ(std::ranges::count(meshed.mesh->groups, 3, &fem::Group::dimension), 2);
  for (const std::size_t share : {2, 3, 20})
    EXPECT_THAT(error_of([&] {
                  mesh_cad(folder, "part.brep", text.substr(0, text.size() - text.size() / share),
                           "");
                }),
                HasSubstr("cut short"));
}

}  // namespace
}  // namespace fieldcast::test
