#include "fem/heat/bands.hpp"

#include "fem/heat/indicators.hpp"
#include "fem/heat/singular.hpp"
#include "fem/heat/time_error.hpp"
#include "fem/mesh/surface_map.hpp"

namespace fieldcast::fem::heat {
namespace {

/// An output that the study prescribes has no discretisation error.
bool is_exact(double change, double scale) { return change <= 1e-9 * scale; }

/// Marks the singular outputs. In an isothermal body, flows and their errors are only round-off, so
/// the tolerances are relaxed instead.
void qualify(std::span<Band> bands, const OutputErrorEstimator& estimator, const Problem& problem,
             const RunHistory& history, double span) {
  if (span < 2 * least_span(history.seen)) {
    for (auto& band : bands) band.tolerance = std::max(band.tolerance, 10 * band.half_width);
    return;
  }
  const auto singular = find_singular(problem, estimator.monitors, history.last);
  for (std::size_t i = 0; i < bands.size(); ++i)
    bands[i].singular = singular[i] && bands[i].half_width > 1e-4 * bands[i].tolerance;
}

std::vector<Band> mesh_bands(const OutputErrorEstimator& estimator, const Problem& problem,
                             const MeshError& error) {
  // Subdividing quadratic cells does not bring them closer to a curved surface, so the geometric
  // error is added separately.
  const Mesh& mesh = *problem.body->mesh;
  const double misshapen = mesh.order == 1 ? 0
                                           : SurfaceMap(mesh).missing_volumes().cwiseAbs().sum() /
                                                 measure_of(mesh.cells, mesh.points);
  std::vector<Band> bands;
  for (const auto& reading : error.readings) {
    // A temperature that the maximum principle fixes does not depend on the shape.
    const double shape = reading.half_width > 0 ? misshapen : 0;
    // Near the solver's own accuracy, two meshes may agree more closely than either is right.
    const double least = is_exact(reading.half_width, reading.scale) ? 0 : 2e-5 * reading.scale;
    bands.push_back({std::max(reading.half_width, least) + 2 * shape * reading.scale,
                     estimator.tolerance * reading.scale});
  }
  return bands;
}

double half_sum_of_sizes(std::span<const double> terms) {
  double sum = 0;
  for (const double term : terms) sum += std::abs(term) / 2;
  return sum;
}

}  // namespace

OutputErrorEstimator::CheckRuns OutputErrorEstimator::examine(const Problem& problem,
                                                              int time_level,
                                                              const RunHistory* history) const {
  RunHistory longer = history != nullptr && !problem.description.transient()
                          ? *history
                          : run_in_longer_steps(problem, monitors, temperature, time_level);
  auto mesh = estimate_mesh_error(problem, monitors, longer, temperature, history == nullptr);
  return {std::move(longer), std::move(mesh)};
}

/// Halving the time steps at least halves their error, so the change is at least what is left.
std::vector<Band> OutputErrorEstimator::bands(const Problem& problem, const RunHistory& history,
                                              const CheckRuns& findings) const {
  auto bands = mesh_bands(*this, problem, findings.mesh);
  for (std::size_t i = 0; i < bands.size() && problem.description.transient(); ++i) {
    const double scale = findings.mesh.readings[i].scale;
    const double change = std::abs(history.outputs[i] - findings.longer.outputs[i]);
    bands[i].half_width += 1.25 * change;
    if (!is_exact(change, scale))
      bands[i].half_width +=
          hidden_time_error(findings.longer, monitors, i, scale / findings.mesh.span);
  }
  qualify(bands, *this, problem, history, findings.mesh.span);
  return bands;
}

ErrorEstimates OutputErrorEstimator::estimates(const Problem& problem,
                                               const CheckRuns& findings) const {
  auto bands = mesh_bands(*this, problem, findings.mesh);
  qualify(bands, *this, problem, findings.longer, findings.mesh.span);
  return {bands, find_indicators(problem, monitors, findings.mesh, temperature)};
}

/// Richardson extrapolation at second order, taking the largest estimate of any mesh. The other
/// runs also take longer time steps, so the differences include the time error.
std::vector<Band> OutputErrorEstimator::bands_from_levels(
    const Problem& problem, const RunHistory& history, int time_level,
    std::span<const std::unique_ptr<Problem>> coarser) const {
  constexpr double safety = 4;
  const Scales scales{temperature_span(problem, history.seen),
                      half_sum_of_sizes(history.last.flows), half_sum_of_sizes(history.last.heat),
                      history.last.time};
  std::vector<Band> bands(monitors.size());
  for (const auto& other : coarser) {
    const double ratio = std::cbrt(static_cast<double>(problem.body->mesh->cells.size()) /
                                   other->body->mesh->cells.size());
    const RunHistory longer = run_in_longer_steps(*other, monitors, temperature, time_level);
    for (std::size_t i = 0; i < monitors.size(); ++i) {
      const double scale = scales.of(monitors[i], std::abs(history.outputs[i]));
      const double change = std::abs(history.outputs[i] - longer.outputs[i]);
      double width = safety * change / std::abs(ratio * ratio - 1) *
                     widening_for(change, scale, std::max(ratio, 1 / ratio));
      if (!is_exact(change, scale))
        width += hidden_time_error(longer, monitors, i, scale / scales.span);
      bands[i] = {std::max(bands[i].half_width, width), tolerance * scale};
    }
  }
  qualify(bands, *this, problem, history, scales.span);
  return bands;
}

}  // namespace fieldcast::fem::heat
