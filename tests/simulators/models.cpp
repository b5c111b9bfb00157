#include "tests/simulators/models.hpp"

#include "surrogate/fit.hpp"
#include "surrogate/sobol_sequence.hpp"
#include "twin/catalogue.hpp"

namespace fieldcast::test {

std::unique_ptr<twin::Lumped> equations(const std::string& text,
                                        const std::filesystem::path& folder) {
  return std::make_unique<twin::Lumped>(
      std::make_shared<twin::Sources>(text, folder / "model.toml"));
}

std::unique_ptr<twin::Plant> plant(const std::string& text, twin::Behaviours behaviours,
                                   const std::filesystem::path& folder) {
  return std::make_unique<twin::Plant>(std::make_shared<twin::Sources>(text, folder / "plant.json"),
                                       std::move(behaviours));
}

std::unique_ptr<twin::Simulator> example(const std::string& name) {
  return twin::open_model(source_path("examples/" + name));
}

twin::Scenario scenario_with(const Values& inputs) {
  twin::Scenario scenario;
  for (const auto& [name, value] : inputs)
    scenario.inputs.push_back({.name = name, .values = {value}});
  return scenario;
}

Json ensemble(const twin::Simulator& model, const std::string& options, const Values& inputs,
              int threads) {
  const auto scenario = scenario_with(inputs);
  return twin::run_ensemble(model, {&scenario, 1}, Json::parse(options), threads);
}

void expect_mean(const Json& result, const std::string& output, double exact) {
  ASSERT_GE(result["replications"], 20);
  // Student's factor is at most this from 20 replications on, so the error is not overstated.
  const double error = result["outputs"][output]["half_width"].get<double>() / 2.093;
  EXPECT_NEAR(result["outputs"][output]["mean"], exact, 4 * error + 1e-9) << output;
  EXPECT_LT(error, 0.03 * std::abs(exact)) << output;
}

Drive::Drive(std::unique_ptr<twin::Simulator> simulator, const Values& changes,
             const twin::Solver& solver)
    : model(std::move(simulator)), inputs(nominal_values(model->description().inputs)) {
  for (const auto& [name, value] : changes) set(name, value);
  model->start(inputs, {}, solver);
}

Drive::Drive(const Drive& original) : model(original.model->copy()), inputs(original.inputs) {}

Drive& Drive::set(const std::string& input, double value) {
  inputs[twin::index_named(model->description().inputs, input, {})] = value;
  return *this;
}

Drive& Drive::to(double instant) {
  quality = model->advance(instant, inputs);
  return *this;
}

double Drive::operator[](const std::string& name) {
  std::vector<Estimate> estimates(model->description().outputs.size());
  model->read(inputs, estimates);
  return estimates[twin::index_named(model->description().outputs, name, {})].mean;
}

Json Drive::findings() const {
  auto findings = Json::object();
  model->report(findings);
  return findings;
}

void save_surrogate(const std::filesystem::path& file, const std::vector<Input>& inputs,
                    const std::string& output, int runs,
                    const std::function<double(std::span<const double>)>& formula) {
  TrainingData data{.inputs = inputs, .outputs = {{output}}};
  const auto shares = sobol_points(runs, inputs.size(), 1);
  for (std::size_t at = 0; at < shares.size();) {
    std::vector<double> point(inputs.size());
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = inputs[i].at(shares[at++]);
    data.runs.push_back({point, {formula(point)}});
  }
  save_artifact(fit_surrogate(data).artifact, file);
}

}  // namespace fieldcast::test
