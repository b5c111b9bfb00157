#include "fem/heat/time_error.hpp"

#include "fem/heat/simulation.hpp"

namespace fieldcast::fem::heat {
namespace {

/// How far a parabola through the steps around a history's extreme may rise above the best of them.
double missed_between_steps(const RunHistory& history, std::size_t index, double sign) {
  const auto& steps = history.steps;
  const auto value = [&](std::size_t k) { return sign * steps[k].readings[index]; };
  for (std::size_t k = 1; k + 1 < steps.size(); ++k) {
    if (value(k) < sign * history.outputs[index]) continue;
    // The history ends here or is constant.
    if (value(k + 1) == value(k)) return 0;
    const double before = steps[k].time - steps[k - 1].time;
    const double after = steps[k + 1].time - steps[k].time;
    const double bend =
        ((value(k) - value(k - 1)) / before + (value(k) - value(k + 1)) / after) / (before + after);
    return bend * std::pow(std::min(before, after) / 2, 2);
  }
  return 0;
}

}  // namespace

RunHistory run_in_longer_steps(const Problem& problem, std::span<const Monitor> monitors,
                               double guess, int time_level) {
  Description description = problem.description;
  description.frames = std::min((description.frames + 1) / 2, 10);
  description.keep_frames = false;
  return Simulation(
             std::make_unique<Problem>(description, problem.inputs, problem.body, problem.curves),
             monitors, {.inputs = problem.inputs, .fidelity = {.time = time_level - 1}}, guess)
      .trace();
}

/// Halving the steps divides the local error by eight, and the missed part of a peak by four.
double hidden_time_error(const RunHistory& longer, std::span<const Monitor> monitors,
                         std::size_t index, double scale_per_kelvin) {
  const double step_error = std::ranges::max(longer.steps, {}, &RunHistory::Step::error).error;
  return step_error / 8 * scale_per_kelvin +
         missed_between_steps(longer, index, monitors[index].extreme_sign()) / 4;
}

}  // namespace fieldcast::fem::heat
