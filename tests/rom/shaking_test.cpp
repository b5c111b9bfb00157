#include "rom/parametric/reduction.hpp"
#include "tests/rom/modal_studies.hpp"

namespace fieldcast::test {
namespace {

/// A stiff cube on springs of 2 Hz, damped to a ratio of 0.1, under that `gravity` along z.
std::string shaken_cube(const std::string& gravity, const std::string& mass,
                        const std::string& reduced) {
  return "inputs = { shake.range = [-20, 20], m.range = [1000, 3000] }\n" +
         part(fmt::format(R"toml(
    type = "dynamic"
    duration = 1
    parameters.cells = 1
    damping.stiffness = "0.2 / (4 * pi)"
    gravity = [0, 0, "{}"]
    masses = [{{ on = "z1", mass = "{}" }}]
    springs = [{{ on = "z0", fix = "x y rx ry rz", stiffness.z = "10000 * 16 * pi^2" }}]
    [outputs]
    up = {{ quantity = "displacement_z", at = [0.5, 0.5, 1] }}
    felt = {{ quantity = "acceleration", at = [0.5, 0.5, 1] }}
    [reduced]
    accelerations = ["up"]
    {})toml",
                          gravity, mass, reduced));
}

/// The size of the acceleration, and its part along z, once the motion has died away.
std::vector<double> settled_readings(const Artifact& artifact, const std::vector<double>& inputs) {
  const auto model = make_stepper(artifact);
  std::vector state(model->initial_state().begin(), model->initial_state().end());
  std::vector<Estimate> estimates(3);
  model->step(state, inputs, 100);
  model->read(state, inputs, estimates);
  return {estimates[1].mean, estimates[2].mean};
}

TEST(ShakingBase, AModalModelsResponseIsTheTransmissibility) {
  const auto system = read_modal_system(modal_artifact(shaken_cube("-shake", "2000", "band = 10")));
  for (const double hertz : {0.0, 0.5, 2.0, 7.0}) {
    const std::complex<double> resisting(1, 0.2 * hertz / 2);
    EXPECT_LT(
        std::abs(system.response(2, 0, hertz).value - resisting / (resisting - hertz * hertz / 4)),
        1e-3);
  }
}

TEST(ShakingBase, AnAccelerometerAtRestReadsGravityAndTheBase) {
  EXPECT_THAT(
      settled_readings(modal_artifact(shaken_cube("-9.81 - shake", "2000", "band = 10")), {4}),
      each_within(1e-6, {13.81, 13.81}));
  EXPECT_THAT(
      settled_readings(modal_artifact(shaken_cube("1 + shake^2", "2000", "band = 10")), {4}),
      each_within(1e-6, {17, -17}));
}

TEST(ShakingBase, AParametricModelReadsTheSame) {
  const StudyFolder folder(shaken_cube("-9.81 - shake", "m", "type = 'parametric'\nmodes = 1"));
  const auto artifact =
      rom::make_parametric_reduction(folder.study, MPI_COMM_WORLD)->build({}).artifact;
  std::vector<double> point;
  point.reserve(2);
  for (const auto& input : folder.study.inputs) point.push_back(input.name == "m" ? 1500 : 4);
  EXPECT_THAT(settled_readings(artifact, point), each_within(1e-6, {13.81, 13.81}));
}

}  // namespace
}  // namespace fieldcast::test
