#include "fem/heat/mesh_error.hpp"
#include "fem/heat/induction.hpp"

namespace fieldcast::fem::heat {
namespace {

/// The times at which to compare the meshes, latest first. Time-dependent loads need all the run's
/// steps. Under constant loads early errors decay, so fewer steps do, unless an output is an
/// extreme over time.
std::vector<double> comparison_times(const Problem& problem, std::span<const Monitor> monitors,
                                     std::span<const double> readings, const RunHistory& history) {
  const double margin = 1e-11 * history.last.time;
  const bool keeps_all = problem.loads.traits().uses_time ||
                         problem.description.any_load_uses("t") ||
                         !problem.description.terms_of<Inductor>().empty();
  std::vector<double> times{0};
  for (const auto& step : history.steps) {
    double next_reading = infinity;
    bool watched = false;
    for (std::size_t i = 0; i < monitors.size(); ++i) {
      if (readings[i] < step.time - margin) continue;
      next_reading = std::min(next_reading, readings[i]);
      watched |= monitors[i].extreme_sign() != 0;
    }
    if (step.time == 0 || std::isinf(next_reading)) continue;
    if (keeps_all || next_reading <= step.time + margin ||
        step.time - times.back() >= 0.095 * next_reading ||
        (watched && step.time >= 2 * times.back()))
      times.push_back(step.time);
  }
  return {times.rbegin(), times.rend() - 1};
}

/// Reduces a monitor's observations over time to the error of its output.
MeshError::OutputError summary_of(const Monitor& monitor, std::vector<Observation> observations,
                                  std::span<const MeshError::Snapshot> levels) {
  const std::size_t last = observations.size() - 1;
  MeshError::OutputError reading{observations[last].half_width(), observations[last].scale, last};
  // Flows are known from the end of the first step.
  const std::size_t first = monitor.quantity == Monitor::Quantity::heat_flow && last > 0 ? 1 : 0;
  if (const double sign = monitor.extreme_sign(); sign != 0) {
    const auto extreme_of = [&](const auto& part) {
      std::size_t best = first;
      for (std::size_t k = first; k <= last; ++k)
        if (sign * part(observations[k]) >= sign * part(observations[best])) best = k;
      return std::pair(part(observations[best]), best);
    };
    const auto [value, when] = extreme_of([](const Observation& o) { return o.value; });
    const auto low = extreme_of([](const Observation& o) { return o.converged.low; });
    const auto high = extreme_of([](const Observation& o) { return o.converged.high; });
    const auto& outer = sign > 0 ? high : low;
    reading.half_width = std::max(high.first - value, value - low.first);
    reading.level = sign * (outer.first - value) >= reading.half_width ? outer.second : when;
    if (!monitor.reads_temperature()) reading.scale = observations[when].scale;
  } else if (monitor.history == Monitor::History::mean && last > 0) {
    reading.half_width = 0;
    double scale = 0;
    double largest = 0;
    for (std::size_t k = 1; k <= last; ++k) {
      const double share = (levels[k].time - levels[k - 1].time) / levels[last].time;
      const double part = share * observations[k].half_width();
      reading.half_width += part;
      scale += share * observations[k].scale;
      if (part > largest) std::tie(largest, reading.level) = std::pair(part, k);
    }
    if (!monitor.reads_temperature()) reading.scale = scale;
  } else if (last > 1) {
    // The error may pass through zero at the last step by chance, so the step before counts too.
    reading.half_width = std::max(reading.half_width, 0.7 * observations[last - 1].half_width());
  }
  reading.cells = std::move(observations[reading.level].cells);
  return reading;
}

/// One problem on a mesh and on its nested mesh, side by side.
class NestedSolutions {
 public:
  NestedSolutions(const Problem& problem, std::span<const Monitor> monitors,
                  const RunHistory& history, double temperature, bool keep_roughness)
      : problem_(problem),
        monitors_(monitors),
        history_(history),
        keep_roughness_(keep_roughness),
        schedule_(history.last.time),
        fine_(problem.description, problem.inputs,
              std::make_shared<MeshedBody>(problem.description, *problem.body, problem.inputs,
                                           temperature),
              problem.curves),
        coarse_start_(problem.initial_temperatures(temperature)),
        fine_start_(fine_.initial_temperatures(temperature)),
        comparison_(monitors, problem, fine_, schedule_, coarse_start_, fine_start_, history.seen),
        narrow_(fine_, temperature),
        stepper_(fine_, NewtonSolver::Accuracy::rough),
        now_(stepper_.start(fine_start_, schedule_.instant())),
        observations_(monitors.size()) {}

  MeshError estimate() && {
    if (problem_.description.transient())
      follow_transient();
    else
      follow(history_.last);
    for (std::size_t i = 0; i < monitors_.size(); ++i)
      error_.readings.push_back(
          summary_of(monitors_[i], std::move(observations_[i]), error_.levels));
    error_.span = comparison_.scales().span;
    return std::move(error_);
  }

 private:
  [[nodiscard]] std::vector<double> prolonged(const State& coarse) const {
    return fine_.body->nested->prolong(problem_.subdomain().gather(coarse.temperature));
  }
  [[nodiscard]] double span() const { return std::max(history_.seen.span(), 0.1); }

  void observe(const State& coarse, std::span<const double> prolonged) {
    comparison_.take(coarse, now_, prolonged);
    error_.levels.push_back(
        {coarse.time, keep_roughness_ ? comparison_.roughness() : std::vector<float>()});
    for (std::size_t i = 0; i < monitors_.size(); ++i)
      if (coarse.time <= comparison_.times()[i] + 100 * schedule_.instant())
        observations_[i].push_back(comparison_.observe(i));
  }

  /// Advances the fine solution to the coarse one's time. The guess is the coarse solution plus the
  /// last difference, so a loose solver tolerance is enough.
  void follow(const State& coarse) {
    const auto base = prolonged(coarse);
    auto guess = base;
    for (std::size_t node = 0; node < comparison_.difference().size(); ++node)
      guess[node] += comparison_.difference()[node];
    now_ =
        stepper_.step(now_, coarse.time, schedule_.instant(), fine_.subdomain().local_values(guess),
                      0.02 * span(), narrow_.at(coarse.time - schedule_.instant()));
    observe(coarse, base);
  }

  void follow_transient() {
    Problem coarse(problem_.description, problem_.inputs, problem_.body, problem_.curves);
    EulerStepper stepper(coarse, NewtonSolver::Accuracy::full);
    auto now = stepper.start(coarse_start_, schedule_.instant());
    observe(now.state, prolonged(now.state));
    auto times = comparison_times(problem_, monitors_, comparison_.times(), history_);
    for (std::size_t spare_tries = 20 + times.size(); !times.empty();) {
      try {
        auto next = stepper.step(now, times.back(), schedule_.instant(), now.state.temperature,
                                 1e-6 * span());
        follow(next.state);
        now = std::move(next);
        times.pop_back();
      } catch (const std::runtime_error&) {
        if (spare_tries-- == 0) throw;
        times.push_back((now.state.time + times.back()) / 2);
      }
    }
  }

  const Problem& problem_;
  std::span<const Monitor> monitors_;
  const RunHistory& history_;
  bool keep_roughness_;
  StepSchedule schedule_;
  Problem fine_;
  std::vector<double> coarse_start_;
  std::vector<double> fine_start_;
  Comparison comparison_;
  NarrowLoads narrow_;
  EulerStepper stepper_;
  EulerStepper::Solution now_;  ///< The latest solution on the fine mesh.
  std::vector<std::vector<Observation>> observations_;
  MeshError error_;
};

}  // namespace

MeshError estimate_mesh_error(const Problem& problem, std::span<const Monitor> monitors,
                              const RunHistory& history, double temperature, bool keep_roughness) {
  return NestedSolutions(problem, monitors, history, temperature, keep_roughness).estimate();
}

}  // namespace fieldcast::fem::heat
