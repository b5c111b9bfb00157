#include "core/random.hpp"
#include "fem/solid/reduced/probes.hpp"
#include "fem/solid/reduced/reduced_basis.hpp"
#include "tests/solid/studies.hpp"

namespace fieldcast::test {
namespace {

const std::string varied_inputs = R"(
  [inputs]
  E = { range = [50e9, 250e9] }
  nu = { range = [0.1, 0.45] }
  rho = { range = [2000, 9000] }
  m = { range = [1, 500], scale = "log" }
  arm = { range = [-0.2, 0.3] }
  k = { range = [1e6, 1e10], scale = "log" }
  width = { range = [0.18, 0.22] }
)";

const std::string frequencies = R"(
  [outputs]
  f1 = { quantity = "frequency", mode = 1 }
  f2 = { quantity = "frequency", mode = 2 }
  mass = { quantity = "mass" }
)";

const std::string tip_mass =
    "masses = [{ on = 'x1', mass = 'm', offset = ['arm', 0.05, 'arm / 3'], "
    "inertia = ['m / 50', 'm / 60', 1] }]\n";

/// A bar of 1 by `width` by 0.1 m.
std::string bar(const std::string& keys, const std::string& width = "0.2",
                const std::string& modulus = "E") {
  return fmt::format(
      "{}[model]\ngeometry = 'part.geo'\n"
      "parameters = {{ a = 1, b = '{}', c = 0.1, cells = 1, nx = 6, ny = 2, nz = 1 }}\n"
      "materials = [{{ youngs_modulus = '{}', poisson_ratio = 'nu', density = 'rho' }}]\n{}\n",
      varied_inputs, width, modulus, keys);
}

std::vector<Request> random_points(const Study& study, int count) {
  RandomStream stream(7, "points");
  std::vector<Request> requests(count);
  for (auto& request : requests)
    for (const auto& input : study.inputs) request.inputs.push_back(input.at(stream.uniform()));
  return requests;
}

/// Runs a campaign, compares some of its points with separate solves, and returns its results.
std::vector<Result> expect_as_separate(ModelMaker make, const std::string& text, int count) {
  const StudyFolder folder(text);
  const auto requests = random_points(folder.study, count);
  auto results = make_model(make, folder.study)->run(requests);
  const auto alone = make_model(make, folder.study);
  for (int point = count - 1; point >= 0; point -= 1 + count / 5) {
    EXPECT_EQ(results[point].failure, "");
    EXPECT_THAT(results[point].outputs, each_within(2e-7, alone->solve(requests[point]).outputs));
  }
  return results;
}

double basis_size(const Result& result) { return result.figures.at("basis_size"); }

TEST(SharingOnRanks, MaterialsMassesAndSpringsGiveTheFrequenciesOfSeparateSolves) {
  const std::string springs =
      "springs = [{ on = 'x0', fix = ['x', 'rx'], "
      "stiffness = { y = '100 * k', z = '100 * k', ry = 'k', rz = '2 * k', z_ry = 'k' } }]\n";
  const auto results =
      expect_as_separate(fem::make_modal_model, bar(springs + tip_mass + frequencies), 40);
  EXPECT_LT(basis_size(results.back()) - basis_size(results[29]), 0.2 * basis_size(results[29]));
}

TEST(Sharing, AFreeBodyKeepsItsRigidMotionsOut) {
  const auto results = expect_as_separate(
      fem::make_modal_model, bar("masses = [{ on = 'x1', mass = 'm / 50' }]\n" + frequencies), 10);
  EXPECT_GT(basis_size(results.back()), 6);
}

TEST(Sharing, SpreadSpringsAndMassesScaleWithTheirInputs) {
  const std::string layers =
      "foundations = [{ on = 'z0', normal = 'k / 100', shear = 1e6 }]\n"
      "added_masses = [{ on = 'z1', mass = 'm / 5' }]\n";
  const auto results =
      expect_as_separate(fem::make_modal_model, bar(clamped + layers + frequencies), 6);
  EXPECT_GT(basis_size(results[0]), 0);
}

TEST(SharingOnRanks, ShapesAndUnevenMaterialsGiveTheFrequenciesOfSeparateSolves) {
  const auto results =
      expect_as_separate(fem::make_modal_model,
                         bar(clamped + tip_mass + frequencies, "width", "E * (1 + x * arm)"), 12);
  EXPECT_GT(basis_size(results.back()), 0);
}

TEST(Sharing, PrestressAndFreeShapesGiveTheFrequenciesOfSeparateSolves) {
  expect_as_separate(fem::make_modal_model, bar(clamped + "gravity = [-2e4, 0, 0]\n" + frequencies),
                     6);
  expect_as_separate(fem::make_modal_model, bar(frequencies, "width"), 30);
}

TEST(SharingOnRanks, StaticPointsGiveTheResultsOfSeparateSolves) {
  const auto keys = clamped + tip_mass + R"(
    gravity = [0, 2, -9.81]
    loads = [{ on = "z1", pressure = "k^0.5 * x" }]
    [outputs]
    tip = { quantity = "displacement", at = [1, 0, 0] }
    stress = { quantity = "von_mises", at = [0.3, 0.1, 0.1] }
  )";
  for (const auto* method : {"direct", "multigrid"})
    expect_as_separate(fem::make_static_model,
                       bar(fmt::format("solver.method = '{}'\n{}", method, keys)), 10);
}

TEST(Sharing, ResultsDoNotDependOnWhatRanBefore) {
  const StudyFolder folder(bar(clamped + tip_mass + frequencies));
  auto requests = random_points(folder.study, 12);
  const auto forward = make_model(fem::make_modal_model, folder.study)->run(requests);
  std::reverse(requests.begin(), requests.end());
  const auto backward = make_model(fem::make_modal_model, folder.study)->run(requests);
  for (int i = 0; i < 12; ++i)
    EXPECT_THAT(forward[i].outputs, each_within(2e-7, backward[11 - i].outputs));
}

TEST(Sharing, AnImpossibleValueFailsItsPointAlone) {
  const StudyFolder folder(bar(clamped + frequencies, "0.2", "E - 60e9"));
  auto requests = random_points(folder.study, 2);
  requests[0].inputs[0] = 55e9;
  requests[1].inputs[0] = 100e9;
  const auto results = make_model(fem::make_modal_model, folder.study)->run(requests);
  EXPECT_THAT(results[0].failure, testing::HasSubstr("youngs_modulus"));
  EXPECT_EQ(results[1].failure, "");
}

TEST(Sharing, ProbesEstimateTheEnergyOfALoad) {
  for (const auto* mesh : {"cells = 0", "c = 0.01, cells = 1, nx = 4, ny = 2, nz = 1"}) {
    const StudyFolder folder(part(fmt::format("{}parameters = {{ {} }}", clamped, mesh)));
    static_cast<void>(make_model(fem::make_static_model, folder.study));
    const fem::Structure structure(folder.study, fem::Structure::Time::absent);
    const fem::Solid solid(structure, {}, MPI_COMM_SELF);
    fem::System system(solid, {.mass = false});
    // Stiff loads, each of which tries all the probes' independent numbers afresh.
    fem::Vectors loads;
    const fem::Vectors motions = solid.partition.noise(64);
    system.matrices().stiffness().multiply(motions, loads);
    const double energy = loads.cwiseProduct(motions).sum();
    const double estimate = (fem::energy_probes(system).transpose() * loads).squaredNorm();
    EXPECT_NEAR(estimate / fem::probe_count / energy, 1, 0.2) << mesh;
  }
}

}  // namespace
}  // namespace fieldcast::test
