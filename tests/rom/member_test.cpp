#include <regex>

#include "rom/components/reduction.hpp"
#include "rom/parametric/reduction.hpp"
#include "runtime/components/classifier.hpp"
#include "runtime/modal/modal_fields.hpp"
#include "tests/rom/modal_studies.hpp"
#include "tests/rom/unseen_point.hpp"
#include "tests/solid/member_studies.hpp"

namespace fieldcast::test::reduced_members {
namespace {

std::unique_ptr<Stepper> parametric_model(const Study& study) {
  static_cast<void>(study.root.at("reduced").section().at("type"));
  const auto artifact = rom::make_parametric_reduction(study, MPI_COMM_WORLD)->build({}).artifact;
  EXPECT_EQ(artifact.manifest.json()["quality"]["passed"], true);
  return make_stepper(artifact);
}

std::vector<double> means_of(Stepper& model, std::span<const double> state,
                             std::span<const double> inputs) {
  std::vector<Estimate> estimates(model.outputs().size());
  EXPECT_NE(model.read(state, inputs, estimates).status, Status::refused);
  std::vector<double> means;
  means.reserve(estimates.size());
  for (const auto& estimate : estimates) means.push_back(estimate.mean);
  return means;
}

TEST(ReducedMembers, ParametricModelsFollowSizesAndStiffnesses) {
  for (const auto& study : member_studies())
    for (const auto& [make, text] : {std::pair{&fem::make_modal_model, study.modes()},
                                     {&fem::make_static_model, study.statics()}}) {
      const StudyFolder folder("reduced.type = 'parametric'\n" + text, study.geometry);
      const auto reduced = parametric_model(folder.study);
      const auto full = make_model(make, folder.study);
      for (int i = 0; i < 4; ++i) {
        const auto point = unseen_point(folder.study.inputs, i);
        EXPECT_THAT(means_of(*reduced, {}, point), each_within(1e-4, full->solve({point}).outputs))
            << text;
      }
    }
}

TEST(ReducedMembers, ModalAndParametricModelsFollowTheFullTransient) {
  for (auto study : member_studies()) {
    const auto pushed = [&](const std::string& force) {
      return study.text(fmt::format(R"(
        type = "dynamic"
        duration = 0.2
        time_step = 1e-4
        damping = {{ mass = 5, stiffness = 1e-4 }}
        loads = [{{ on = "tip", force = [0, "0.3 * {0}", "{0}"] }}]
        [outputs]
        {1})",
                                    force, study.readings));
    };
    const auto full =
        solve_text(fem::make_dynamic_model, pushed("50 * (1 - cos(20 * t))"), study.geometry)
            .outputs;
    study.inputs += "\npush.range = [-100, 100]";
    const auto expect_like_full = [&](Stepper& model) {
      std::vector state(model.initial_state().begin(), model.initial_state().end());
      auto inputs = nominal_values(model.inputs());
      for (int step = 0; step < 1000; ++step) {
        inputs.back() = 50 * (1 - std::cos(20 * (step + 0.5) * 2e-4));
        model.step(state, inputs, 2e-4);
      }
      inputs.back() = 50 * (1 - std::cos(4));
      EXPECT_THAT(means_of(model, state, inputs), each_within(1e-3, full)) << study.keys;
    };
    expect_like_full(
        *make_stepper(modal_artifact("reduced.modes = 8\n" + pushed("push"), study.geometry)));
    expect_like_full(*parametric_model(
        StudyFolder("reduced = { type = 'parametric', modes = 8 }\n" + pushed("push"),
                    study.geometry)
            .study));
  }
}

TEST(ReducedMembers, AComponentLibraryGivesTheModesOfADamagedAssembly) {
  for (auto study : member_studies()) {
    study.keys =
        std::regex_replace(study.keys, std::regex(R"x(\{ on = "([ab])",)x"), "$& material = '$1',");
    const auto text = [&](double modulus) {
      return fmt::format(R"(
        [inputs]
        {}
        [model]
        type = "modal"
        geometry = "part.geo"
        materials = [{{ name = "a", youngs_modulus = {}, poisson_ratio = 0.3, density = 8000 }},
                     {{ name = "b", youngs_modulus = 200e9, poisson_ratio = 0.3, density = 8000 }}]
        {})",
                         study.inputs, modulus, study.keys);
    };
    const StudyFolder folder(text(200e9) + R"(
      [reduced]
      modes = 3
      components = { a = { region = "a", variants.weak.youngs_modulus = 120e9 }, b.region = "b" })",
                             study.geometry);
    ComponentAssembly assembly(
        rom::make_component_reduction(folder.study, MPI_COMM_WORLD)->build({}).artifact);
    const auto found = assembly.solve(std::array<std::size_t, 2>{1, 0}, true).first(3);
    auto full =
        solve_text(fem::make_modal_model, text(120e9), study.geometry).lists.at("frequencies");
    full.resize(3);
    EXPECT_THAT(std::vector(found.begin(), found.end()), each_within(0.005, full)) << study.keys;
  }
}

TEST(ReducedMembers, AModalModelHoldsTheStressOfTheOutermostFibre) {
  const std::string beam =
      "beams = [{ on = 's', section = { type = 'rectangle', width = 0.05, height = 0.01 } }]";
  for (const auto& [section, geometry] :
       {std::pair{beam, piece::line("s", {0, 0, 0}, {1, 0, 0}, 8)},
        {"shells = [{ thickness = 0.01 }]",
         piece::plate("s", {0, 0, 0}, {1, 0, 0}, {0, 0.05, 0}, 8, 1)}}) {
    const auto artifact =
        modal_artifact("inputs.push.range = [-10, 10]\nreduced.modes = 4\n" + part(section + R"(
      type = "dynamic"
      duration = 1
      damping = { ratio = 0.3, frequencies = [8, 50] }
      supports = [{ where = "x <= 0", fix = "all" }]
      loads = [{ where = "x >= 1", force = [0, 0, "push"] }]
      [outputs]
      tip = { quantity = "displacement_z", at = [1, 0, 0] })",
                                                                                   200e9, 0),
                       geometry);
    const auto model = make_stepper(artifact);
    std::vector state(model->initial_state().begin(), model->initial_state().end());
    model->step(state, std::array{10.0}, 5);
    const ModalFields fields(artifact);
    const auto modes = artifact.arrays.at("fields/displacement").shape[0];
    EXPECT_NEAR(
        std::ranges::max(fields.at(std::span(state).first(modes))[2].values) / (10 * 6 / 5e-6), 1,
        0.005)
        << section;
  }
}

}  // namespace
}  // namespace fieldcast::test::reduced_members
