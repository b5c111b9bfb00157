#include "updating/calibration.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "surrogate/sobol_sequence.hpp"
#include "updating/inference/inference.hpp"

namespace fieldcast::updating {
namespace {

/// The relative discretisation error assumed where measuring it would cost too much.
constexpr double assumed_output_error = 0.005;

class OutputMisfit final : public Misfit {
 public:
  OutputMisfit(Model& model, const Parameters& parameters, const Readings& measured,
               const Options& options)
      : model_(model), parameters_(parameters), measured_(measured), seed_(options.seed) {
    std::map<std::size_t, double> sizes;
    for (const auto& reading : measured.readings)
      sizes[reading.output] = std::max(sizes[reading.output], std::abs(reading.value));
    for (const auto& reading : measured.readings) {
      const double sd =
          std::isnan(reading.sd) ? options.relative_sd * sizes[reading.output] : reading.sd;
      if (sd == 0)
        throw InputError({measured.file},
                         "'{0}' is zero, so its uncertainty cannot be a share of it. Add a column "
                         "{0}_sd.",
                         model.outputs()[reading.output].name);
      noise.data.push_back({.sd = sd, .scale = sd});
    }
  }

  std::vector<Vector> residuals(std::span<const Vector> points) override {
    return residuals_on(0, points);
  }

  std::vector<Vector> residuals_on(int level, std::span<const Vector> points) {
    std::vector<Request> requests;
    for (const auto& point : points)
      for (const auto& settings : measured_.experiments) {
        // Common random numbers keep a stochastic model smooth in its inputs.
        requests.push_back({parameters_.inputs_at(point), {.mesh = level}, seed_});
        for (const auto& [input, value] : settings) requests.back().inputs[input] = value;
      }
    const auto results = model_.run(requests);
    runs += std::ssize(results);
    std::vector<Vector> all(points.size());
    for (std::size_t k = 0; k < points.size(); ++k) {
      const auto own = std::span(results).subspan(k * measured_.experiments.size(),
                                                  measured_.experiments.size());
      const auto failed = std::find_if(own.begin(), own.end(), [](auto& one) { return !one.ok(); });
      latest = failed == own.end() ? own[0] : *failed;
      if (!latest.ok()) continue;
      all[k].resize(std::ssize(measured_.readings));
      for (Eigen::Index i = 0; const auto& reading : measured_.readings)
        all[k][i++] = own[reading.experiment].outputs[reading.output] - reading.value;
    }
    return all;
  }

  /// Finite differences, with a step large enough to exceed the noise from rounded outputs and
  /// adaptive time steps.
  Matrix slopes(const Vector& point, const Vector& residuals) override {
    constexpr double step = 0.005;
    std::vector<Vector> beside(point.size(), point);
    for (Eigen::Index i = 0; i < point.size(); ++i) beside[i][i] += point[i] < 0.5 ? step : -step;
    auto moved = residuals_on(0, beside);
    Matrix result(residuals.size(), point.size());
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      if (moved[i].size() == 0) {
        beside[i][i] = std::clamp(2 * point[i] - beside[i][i], 0.0, 1.0);
        moved[i] = residuals_on(0, {&beside[i], 1})[0];
      }
      if (moved[i].size() == 0 || beside[i][i] == point[i])
        throw WorkError("the model fails beside {} = {:g}, so it has no slope there. {}",
                        parameters_[i].name, parameters_[i].at(point[i]), latest.failure);
      result.col(i) = (moved[i] - residuals) / (beside[i][i] - point[i]);
    }
    return result;
  }

  Result latest;
  std::int64_t runs = 0;

 private:
  Model& model_;
  const Parameters& parameters_;
  const Readings& measured_;
  std::uint64_t seed_;
};

/// The solutions from the nominal point and, if that one fits badly, from the best few of some
/// points spread over the ranges. The best comes first.
std::vector<Solution> search_outputs(OutputMisfit& misfit, const Parameters& parameters,
                                     std::uint64_t seed) {
  constexpr double rough = 1e-3;
  constexpr std::size_t restarts = 3;
  std::vector solutions{minimise(misfit, parameters, parameters.start(), rough)};
  const auto data = static_cast<double>(misfit.noise.data.size());
  if (solutions[0].cost < data + 4 * std::sqrt(2 * data)) return solutions;

  const auto size = parameters.size();
  const auto spread = sobol_points(4 * size + 4, size, seed);
  std::vector<Vector> points(spread.size() / size);
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = Vector::Map(&spread[k * size], size);
  std::multimap<double, Vector> by_cost;
  for (std::size_t k = 0; const auto& residuals : misfit.residuals(points)) {
    if (residuals.size() > 0) by_cost.emplace(misfit.noise.whiten(residuals).norm(), points[k]);
    ++k;
  }
  for (const auto& entry : by_cost)
    if (solutions.size() <= restarts)
      solutions.push_back(minimise(misfit, parameters, entry.second, rough));
  std::swap(solutions[0], *std::min_element(solutions.begin(), solutions.end(),
                                            [](auto& a, auto& b) { return a.cost < b.cost; }));
  return solutions;
}

std::string allow_for_output_mesh(OutputMisfit& misfit, const Solution& solution,
                                  const Readings& measured, const Options& options,
                                  std::int64_t unknowns) {
  const auto mesh = mesh_error(options, unknowns, [&](int level) -> std::optional<Vector> {
    const auto other = misfit.residuals_on(level, {&solution.point, 1})[0];
    if (other.size() == 0 || !is_another_mesh(unknowns, misfit.latest.unknowns)) return {};
    return solution.residuals - other;
  });
  for (Eigen::Index i = 0; auto& datum : misfit.noise.data) {
    if (mesh.errors.size() > 0) datum.mesh_error = mesh.errors[i];
    if (mesh.method == "assumed")
      datum.mesh_error = assumed_output_error * measured.readings[i].value;
    ++i;
  }
  return mesh.method;
}

}  // namespace

Json calibrate(Model& model, std::span<const Input> inputs, const Readings& measured,
               const Options& options, const Notify& notify) {
  std::set<std::size_t> known;
  for (const auto& setting : measured.experiments.at(0)) known.insert(setting.first);
  const Parameters parameters(inputs, options, known);
  OutputMisfit misfit(model, parameters, measured, options);
  const Vector before = misfit.residuals({&parameters.start(), 1})[0];
  if (before.size() == 0)
    throw WorkError("the model fails at the nominal inputs: {}", misfit.latest.failure);
  const auto unknowns = misfit.latest.unknowns;

  notify("Searching for the best fit.");
  const auto solutions = search_outputs(misfit, parameters, options.seed);
  std::vector<Vector> rivals;
  for (const auto& other : solutions)
    if (other.cost < 1.1 * solutions[0].cost + 4 &&
        (other.point - solutions[0].point).norm() > 0.05)
      rivals.push_back(other.point);
  const auto method = allow_for_output_mesh(misfit, solutions[0], measured, options, unknowns);
  const auto solution = minimise_with_model_error(misfit, parameters, solutions[0].point);
  notify("Sampling the posterior.");
  auto record = infer(misfit, parameters, solution, rivals, options);

  const auto outputs = model.outputs();
  record["pairs"] = Json::array();
  for (Eigen::Index i = 0; const auto& reading : measured.readings) {
    auto settings = Json::object();
    for (const auto& [input, value] : measured.experiments[reading.experiment])
      settings[inputs[input].name] = value;
    record["readings"].push_back({{"output", outputs[reading.output].name},
                                  {"unit", outputs[reading.output].unit},
                                  {"inputs", settings},
                                  {"measured", reading.value},
                                  {"sd", misfit.noise.data[i].sd},
                                  {"before", reading.value + before[i]},
                                  {"model", reading.value + solution.residuals[i]},
                                  {"mesh_error", misfit.noise.data[i].mesh_error},
                                  {"sensitivities", named_slopes(parameters, solution, i)}});
    ++i;
  }
  const double widening = std::hypot(1, misfit.noise.model_error[Datum::value]);
  record["fit"] = {{"widening", widening}, {"discretisation", method}, {"runs", misfit.runs}};
  if (widening > 2)
    record["warnings"].push_back(
        fmt::format("The model misses the readings by {:.3g} times their standard deviation, and "
                    "the intervals are widened to match. It may lack a parameter.",
                    widening));
  return record;
}

}  // namespace fieldcast::updating
