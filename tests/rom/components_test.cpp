#include "core/random.hpp"
#include "rom/components/reduction.hpp"
#include "runtime/components/classifier.hpp"
#include "tests/rom/modal_studies.hpp"
#include "tests/rom/scores.hpp"

namespace fieldcast::test {
namespace {

/// The tower in thirds, with those moduli.
std::string tower_in_thirds(const std::string& keys,
                            std::array<double, 3> moduli = {210e9, 210e9, 210e9}) {
  return fmt::format(R"(
    [model]
    geometry = "part.geo"
    materials = [{{ region = "lower", youngs_modulus = {1:e}, {0} }}, {{ region = "middle", youngs_modulus = {2:e}, {0} }}, {{ region = "upper", youngs_modulus = {3:e}, {0} }}]
    {4})",
                     "poisson_ratio = 0.3, density = 8500", moduli[0], moduli[1], moduli[2], keys);
}

const std::string standing = R"(
  supports = [{ on = "base", fix = "xyz" }]
  masses = [{ on = "top", mass = 350e3, offset = [-0.4138, 0, 1.967], inertia = [4.37e7, 2.353e7, 2.542e7] }]
)";
const std::string gauged = standing + R"(
  type = "static"
  gravity = [0, 0, -9.81]
  loads = [{ on = "top", force = [8e5, 0, 0] }]
  [outputs]
  low = { quantity = "strain", at = [2.86, 0, 10], direction = [0, 0, 1] }
  mid = { quantity = "strain", at = [2.45, 0, 44], direction = [0, 0, 1] }
  high = { quantity = "strain", at = [2.15, 0, 69], direction = [0, 0, 1] }
  sway = { quantity = "displacement", at = [1.93, 0, 87.6] }
)";
const std::string thirds = R"(
  [reduced.components]
  lower = { region = "lower", variants.weak.youngs_modulus = 189e9 }
  middle = { region = "middle", variants = { weak.youngs_modulus = 189e9, cracked.youngs_modulus = "z < 39 ? 105e9 : 210e9" } }
  upper = { region = "upper", variants.weak.youngs_modulus = 189e9 }
)";

Artifact library_of(const std::string& study) {
  const StudyFolder folder(study, coarse_tower_geo);
  return rom::make_component_reduction(folder.study, MPI_COMM_WORLD)->build({}).artifact;
}

const Artifact& tower_library() {
  static const auto artifact = library_of(tower_in_thirds(gauged) + thirds);
  return artifact;
}

std::vector<double> full_frequencies(const std::string& keys, std::array<double, 3> moduli) {
  return solve_text(fem::make_modal_model, tower_in_thirds(keys + "modes = 10", moduli),
                    coarse_tower_geo)
      .lists.at("frequencies");
}

std::vector<double> assembled(const Artifact& library, std::array<std::size_t, 3> variants,
                              int first, int count) {
  ComponentAssembly assembly(library);
  const auto values = assembly.solve(variants, true).subspan(first, count);
  return {values.begin(), values.end()};
}

TEST(Components, AnAssemblyHasTheFullModelsFrequenciesAndStrains) {
  EXPECT_EQ(tower_library().manifest.json()["quality"]["passed"], true);
  const std::array moduli{189e9, 210e9, 189e9};
  EXPECT_THAT(assembled(tower_library(), {1, 0, 1}, 0, 10),
              each_within(0.005, full_frequencies(standing, moduli)));
  EXPECT_THAT(assembled(tower_library(), {1, 0, 1}, 10, 4),
              each_within(0.005, solve_text(fem::make_static_model, tower_in_thirds(gauged, moduli),
                                            coarse_tower_geo)
                                     .outputs));
}

TEST(Components, ItsSpreadHoldsForSevereDamageInAnyMixture) {
  constexpr std::array moduli{210e9, 150e9, 20e9, 2e9};
  std::string variants = "[reduced]\nmodes = 4\n[reduced.components]\n";
  for (const auto* name : {"lower", "middle", "upper"})
    variants += fmt::format(
        "{0} = {{ region = '{0}', variants = {{ a.youngs_modulus = 150e9, b.youngs_modulus = 20e9, "
        "c.youngs_modulus = 2e9 }} }}\n",
        name);
  ComponentAssembly assembly(library_of(tower_in_thirds(gauged) + variants));
  RandomStream random(4, "mixtures");
  Scores scores;
  for (int trial = 0; trial < 6; ++trial) {
    std::array<double, 3> chosen{}, own{};
    for (std::size_t part = 0; part < 3; ++part) {
      const auto variant = random.below(moduli.size());
      chosen.at(part) = static_cast<double>(variant);
      own.at(part) = moduli.at(variant);
    }
    std::array<Estimate, 8> estimates;
    ASSERT_EQ(assembly.read({}, chosen, estimates).status, Status::ok);
    const auto frequencies = full_frequencies(standing, own);
    const auto gauges =
        solve_text(fem::make_static_model, tower_in_thirds(gauged, own), coarse_tower_geo).outputs;
    for (std::size_t i = 0; i < 4; ++i) {
      scores.add(estimates.at(i), frequencies[i]);
      scores.add(estimates.at(4 + i), gauges[i]);
    }
  }
  scores.expect_honest();
}

TEST(Components, AFreeAssemblyLeavesOutItsRigidMotions) {
  const auto library = library_of(tower_in_thirds("type = 'modal'") + thirds);
  EXPECT_THAT(assembled(library, {0, 1, 0}, 0, 10),
              each_within(0.005, full_frequencies("", {210e9, 189e9, 210e9})));
}

TEST(Components, TheClassifierFindsATenthOfLostStiffnessUnderNoise) {
  ComponentAssembly assembly(tower_library());
  RandomStream noise(5, "sensors");
  for (std::size_t part = 0; part < 3; ++part) {
    std::array moduli{210e9, 210e9, 210e9};
    moduli.at(part) *= 0.9;
    const auto truth =
        solve_text(fem::make_static_model, tower_in_thirds(gauged, moduli), coarse_tower_geo)
            .outputs;
    std::vector<std::size_t> expected(3);
    expected[part] = 1;
    int found = 0;
    int explained = 0;
    for (int trial = 0; trial < 40; ++trial) {
      std::vector<MeasurementSet> surveys(1);
      for (std::size_t i = 0; i < truth.size(); ++i)
        surveys[0].push_back(
            {10 + i, truth[i] * (1 + 0.02 * noise.normal()), 0.02 * std::abs(truth[i])});
      const auto diagnosis = classify(assembly, surveys);
      found += diagnosis.hypotheses[0].variants == expected ? 1 : 0;
      explained += diagnosis.explained ? 1 : 0;
      EXPECT_EQ(diagnosis.hypotheses.size(), 12);
    }
    EXPECT_GE(found, 37) << part;
    EXPECT_GE(explained, 39) << part;
  }
}

TEST(Components, AHeavierLoadIsExplainedOnlyWhenTheLoadMayVary) {
  ComponentAssembly assembly(tower_library());
  const auto values = assembled(tower_library(), {0, 1, 0}, 10, 4);
  std::vector<MeasurementSet> surveys(1);
  for (std::size_t i = 0; i < 4; ++i)
    surveys[0].push_back({10 + i, 1.4 * values[i], 0.005 * std::abs(values[i])});
  EXPECT_FALSE(classify(assembly, surveys).explained);
  const auto diagnosis = classify(assembly, surveys, 0.3);
  EXPECT_TRUE(diagnosis.explained);
  EXPECT_GT(diagnosis.probabilities[1][1], 0.99);
}

TEST(Components, NamesWhatIsWrongWithAVariantOrARegion) {
  ComponentAssembly assembly(tower_library());
  std::vector<Estimate> estimates(14);
  const auto verdict = assembly.read({}, std::array{0.0, 1.5, 0.0}, estimates);
  EXPECT_THAT(assembly.reason(verdict), testing::HasSubstr("2 (cracked)"));
  EXPECT_THAT(error_of([] {
                library_of(tower_in_thirds(gauged) + "[reduced.components]\nfoot.region = 'lower'");
              }),
              testing::HasSubstr("Add a component"));
}

}  // namespace
}  // namespace fieldcast::test
