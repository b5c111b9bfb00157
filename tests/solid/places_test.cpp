#include "core/random.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

const std::string resultants = R"(
  [outputs]
  force = { quantity = "reaction_z" }
  about_x = { quantity = "reaction_moment_x" }
  about_y = { quantity = "reaction_moment_y" }
)";

/// A region about (cx, cy) of the block's top, turned by `turn`, and its area over p times q.
struct PatchShape {
  std::string condition;
  double area;
};

TEST(Places, ALoadOnAnyRandomPatchHasItsExactResultant) {
  const std::vector<PatchShape> shapes{
      {"abs({0}) <= 1 && abs({1}) < 1", 4},
      {"{0}^2 + {1}^2 <= 1", pi},
      {"abs({0}) + abs({1}) < 1", 2},
      {"max(abs({0}), abs({1})) <= 1 && {0}^2 + {1}^2 > 0.5", 4 - pi / 2},
      {"{0} > -0.5 && abs({1}) <= (1 - {0}) / 2", 1.125}};
  RandomStream random(16, "patches");
  for (int trial = 0; trial < 10; ++trial) {
    const auto& [condition, area] = shapes[trial % shapes.size()];
    const auto where =
        fmt::format(fmt::runtime(condition), "(((x - cx) * cos(turn) + (y - cy) * sin(turn)) / p)",
                    "(((y - cy) * cos(turn) - (x - cx) * sin(turn)) / q)");
    const StudyFolder folder(
        "inputs = { cx.range = [0.35, 0.65], cy.range = [0.35, 0.65], turn.range = [0, 6], "
        "p = { range = [0.01, 0.24], scale = 'log' }, q = { range = [0.01, 0.24], scale = 'log' } "
        "}\n" +
        part(fmt::format("parameters = {{ c = 0.2, cells = {}, nx = 3, ny = 4, nz = 1 }}\n"
                         "mesh_size = 0.3\norder = {}\nloads = [{{ where = 'z >= 0.2 && {}', "
                         "pressure = 1e6 }}]\n{}{}",
                         (trial + trial / 5) % 5, 1 + trial % 2, where, clamped, resultants)));
    const auto model = make_model(fem::make_static_model, folder.study);
    for (int draw = 0; draw < 6; ++draw) {
      Request request;
      std::map<std::string, double> at;
      for (const auto& input : folder.study.inputs)
        request.inputs.push_back(at[input.name] = input.at(random.uniform()));
      const double force = 1e6 * area * at["p"] * at["q"];
      EXPECT_THAT(model->run({&request, 1})[0].outputs,
                  each_within(1e-3, {force, force * at["cy"], -force * at["cx"]}))
          << where << " with " << testing::PrintToString(at);
    }
  }
}

TEST(Places, APressureNeedHaveNoValueOutsideItsPatch) {
  // Hertz's contact pressure, whose mean is two thirds of its peak.
  const auto solved = solve_text(fem::make_static_model, part(clamped + R"toml(
    parameters = { c = 0.2, cells = 1, nx = 3, ny = 3, nz = 1 }
    [[model.loads]]
    where = "z >= 0.2 && (x - 0.6)^2 + (y - 0.45)^2 < 0.15^2"
    pressure = "1e6 * sqrt(1 - ((x - 0.6)^2 + (y - 0.45)^2) / 0.15^2)"
  )toml" + resultants));
  EXPECT_NEAR(solved["force"] / (1e6 * pi * 0.15 * 0.15), 2.0 / 3, 5e-4);
}

TEST(Places, AMarginAroundAFaceTakesNothingOfItsNeighbours) {
  const auto force_under = [](const std::string& where) {
    return solve_text(
        fem::make_static_model,
        part(clamped + "parameters = { b = 0.1, c = 0.1, cells = 1, nx = 4 }\n" +
             "loads = [{ where = '" + where + "', pressure = '1e7 * z' }]" + resultants))["force"];
  };
  EXPECT_NEAR(force_under("x > 0.999"), 0, 1e-4);
  EXPECT_NEAR(force_under("x > 0.99"), 1e6 * 0.1 * 0.01, 1e-4);
  EXPECT_NEAR(force_under("x > 0.9995 && z >= 0.1"), 1e6 * 0.1 * 0.0005, 1e-4);
}

TEST(PlacesRanks, AFoundationFollowsItsBorderThroughTheFaces) {
  // A stiff cube of 8,000 kg bounces on the part of its sides that lies below a level.
  const StudyFolder folder("inputs.level.range = [0.05, 0.9]\n" + part(R"(
    parameters = { cells = 1 }
    modes = 1
    supports = [{ where = "1", fix = "xy" }]
    foundations = [{ where = "z < level && z > 0", normal = 0, shear = 1e5 }]
    [outputs]
    bounce = { quantity = "frequency", mode = 1 })"));
  const std::vector<Request> requests{{{0.05}}, {{0.2}}, {{0.21}}, {{0.5}}, {{0.77}}};
  const auto results = make_model(fem::make_modal_model, folder.study)->run(requests);
  for (std::size_t i = 0; i < requests.size(); ++i)
    EXPECT_THAT(results[i].outputs,
                each_within(1e-5, {std::sqrt(4e5 * requests[i].inputs[0] / 8000) / (2 * pi)}));
}

TEST(Places, AFoundationOnPartOfAFaceBearsItsWholeReaction) {
  const auto solved = solve_text(fem::make_static_model, part(R"(
    parameters = { cells = 1 }
    foundations = [{ where = "z <= 0 && x < 0.7", normal = 4e7, shear = 1e7 }]
    loads = [{ on = "z1", pressure = 2e5 }]
    [outputs]
    all = { quantity = "reaction_z" }
    there = { quantity = "reaction_z", where = "z <= 0 && x < 0.7" })"));
  EXPECT_THAT(solved.outputs, each_within(1e-6, {2e5, 2e5}));
}

/// A quarter of a tube, of radii 0.3 and 0.5 and of height 0.4, in six by two hexahedra. `format`
/// writes each coordinate in units of `unit`, after the radii have been scattered by that share.
std::string tube_mesh(const std::string& format, double unit = 1, double scatter = 0) {
  RandomStream random(3, "radii");
  std::string text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n42\n";
  for (int node = 0; node < 42; ++node) {
    const double radius = (node % 2 == 0 ? 0.3 : 0.5) * (1 + scatter * random.normal());
    const int step = node / 2 % 7;
    const int layer = node / 14;
    text += fmt::format("{}", node + 1);
    for (const double value :
         {radius * std::sin((6 - step) * pi / 12), radius * std::sin(step * pi / 12), 0.2 * layer})
      text += " " + fmt::format(fmt::runtime(format), value / unit);
    text += "\n";
  }
  text += "$EndNodes\n$Elements\n12\n";
  for (int cell = 0; cell < 12; ++cell) {
    text += fmt::format("{} 5 2 1 1", cell + 1);
    for (const int corner : {0, 1, 3, 2, 14, 15, 17, 16})
      text += fmt::format(" {}", 1 + 2 * (cell % 6) + 14 * (cell / 6) + corner);
    text += "\n";
  }
  return text + "$EndElements\n";
}

/// The reaction along y to a pressure of 1 MPa.
double side_force(const std::string& mesh, const std::string& where, const std::string& keys = "",
                  int level = 0) {
  const StudyFolder folder(fmt::format(R"(
    [model]
    geometry = "tube.msh"
    materials = [{{ youngs_modulus = 70e9, poisson_ratio = 0.3 }}]
    supports = [{{ where = "y <= 0", fix = "xyz" }}]
    loads = [{{ where = "{}", pressure = 1e6 }}]
    {}
    [outputs]
    side = {{ quantity = "reaction_y" }})",
                                       where, keys));
  folder.folder.write("tube.msh", mesh);
  return solve(fem::make_static_model, folder.study, {.mesh = level})["side"];
}

TEST(Places, ACurvedSurfaceIsFoundOnItsFacetsAtEveryLevel) {
  const auto mesh = tube_mesh("{}");
  for (const auto* order : {"order = 1", "order = 2"})
    for (const int level : {0, 1}) {
      EXPECT_NEAR(side_force(mesh, "x^2 + y^2 >= 0.5^2 && z < 0.27", order, level), 0.5 * 0.27e6,
                  0.01);
      EXPECT_NEAR(side_force(mesh, "abs(sqrt(x^2 + y^2) - 0.3) < 1e-6 && z > 0.13", order, level),
                  -0.3 * 0.27e6, 0.01);
    }
}

TEST(Places, TolerancesFollowTheDigitsOfTheMeshFile) {
  for (const auto* format : {"{:.6g}", "{:.7e}", "{:.5f}", "{:.9g}"}) {
    EXPECT_NEAR(side_force(tube_mesh(format), "x^2 + y^2 <= 0.3^2"), -0.3 * 0.4e6, 10) << format;
    EXPECT_NEAR(side_force(tube_mesh(format, 0.0254), "x^2 + y^2 >= 0.5^2 && z <= 0.2",
                           "length_unit = 'in'"),
                0.5 * 0.2e6, 10)
        << format;
  }
}

TEST(Places, ARaggedSelectionIsRefused) {
  const auto mesh = tube_mesh("{}", 1, 1e-6);
  EXPECT_THAT(error_of([&] { side_force(mesh, "x^2 + y^2 <= 0.3^2"); }), HasSubstr("is ragged"));
  EXPECT_NEAR(side_force(mesh, "x^2 + y^2 <= 0.3001^2"), -0.3 * 0.4e6, 1);
}

}  // namespace
}  // namespace fieldcast::test
