#include "fem/heat/readings.hpp"

#include <numeric>

#include "fem/heat/induction.hpp"
#include "fem/mesh/locator.hpp"

namespace fieldcast::fem::heat {

Readings::Readings(std::span<const Monitor> monitors, const Problem& problem,
                   const StepSchedule& schedule, std::span<const double> start)
    : values(monitors.size()),
      latest(monitors.size()),
      monitors_(monitors),
      problem_(problem),
      start_(start),
      margin_(20 * schedule.instant()) {
  const Mesh& mesh = *problem.body->mesh;
  const auto& subdomain = problem.subdomain();
  const Locator locator(mesh);
  for (const auto& monitor : monitors) {
    const double duration = schedule.duration();
    const double time = monitor.time ? (*monitor.time)(problem.inputs) : duration;
    if (time > duration * (1 + 1e-9))
      throw InputError(
          monitor.time->place(),
          "is {:g} s, but the run ends at {:g} s. Make it earlier, or the duration longer.", time,
          duration);
    times_.push_back(std::min(time, duration));

    auto& weights = weights_.emplace_back();
    auto& subtracted = subtracted_.emplace_back();
    for (const auto& [probe, sign] : {std::pair{&monitor.at, 1}, {&monitor.minus, -1}}) {
      if (!*probe) continue;
      const Point& point = probes_.emplace_back((**probe)(problem.inputs));
      const auto location =
          problem.body->nested ? locator.nearest(point) : locator.find(point, (*probe)->place());
      const auto nodes = mesh.cells[location.cell].nodes;
      for (int a = 0; a < std::ssize(nodes); ++a)
        if (subdomain.owns(nodes[a])) {
          weights.emplace_back(subdomain.local(nodes[a]), sign * location.shapes[a]);
          subtracted += sign < 0 ? 1 : 0;
        }
    }
    if (!monitor.region && !monitor.surface) continue;
    // Extremes are sought at nodes, so they use only whole faces: a cut face has nodes outside the
    // selection.
    weights = shape_integrals(monitor.region ? cells_of(*monitor.region, mesh)
                              : monitor.search_sign() == 0
                                  ? monitor.surface->faces(mesh, problem.inputs)
                                  : monitor.surface->whole_faces(mesh, problem.inputs),
                              *problem.body);
    double total = 0;
    for (const auto& entry : weights) total += entry.second;
    total = subdomain.sum(total);
    for (auto& entry : weights) entry.second /= total;
  }
}

double Readings::read(std::size_t index, const State& state, const Range& bounds) const {
  using enum Monitor::Quantity;
  const Monitor& monitor = monitors_[index];
  const auto& subdomain = problem_.subdomain();
  const auto& terms = problem_.description.terms;
  const std::span weights(weights_[index]);
  Range range;
  const auto weigh = [&](std::span<const std::pair<int, double>> part) {
    double sum = 0;
    for (const auto& [node, weight] : part) {
      sum += weight * state.temperature[node];
      range.extend(state.temperature[node]);
    }
    return sum;
  };
  double sum = weigh(weights.first(weights.size() - subtracted_[index]));
  switch (monitor.quantity) {
    case temperature:
    case mean_temperature:
      sum = bounds.clamp(subdomain.sum(sum));
      return monitor.minus
                 ? sum - bounds.clamp(-subdomain.sum(weigh(weights.last(subtracted_[index]))))
                 : sum;
    case max_temperature:
      return bounds.clamp(subdomain.merge(range).high);
    case min_temperature:
      return bounds.clamp(subdomain.merge(range).low);
    case stored_energy: {
      const auto gains = problem_.gains(start_, state.temperature);
      return subdomain.sum(std::reduce(gains.begin(), gains.end()));
    }
    case travel:
      return dynamic_cast<const Inductor&>(*terms[monitor.terms[0]])
          .travel_at(problem_.inputs, state.time);
    default:
      for (const int term : monitor.terms)
        sum +=
            (monitor.quantity == heat_flow ? state.flows : state.heat)[term] /
            (monitor.quantity == supplied_energy ? terms[term]->efficiency_at(problem_.inputs) : 1);
      return sum;
  }
}

void Readings::observe(const State& state, double step, const Range& bounds) {
  using enum Monitor::History;
  for (std::size_t i = 0; i < monitors_.size(); ++i) {
    const auto history = monitors_[i].history;
    if (state.time > times_[i] + margin_ || (history == last && state.time < times_[i] - margin_))
      continue;
    const double value = read(i, state, bounds);
    // Flows are known from the end of the first step.
    if (step == 0 || (step == state.time && monitors_[i].quantity == Monitor::Quantity::heat_flow))
      values[i] = latest[i] = value;
    else if (history == mean)
      values[i] = std::lerp(values[i], (latest[i] + value) / 2, step / state.time);
    else
      values[i] = history == last  ? value
                  : history == max ? std::max(values[i], value)
                                   : std::min(values[i], value);
    latest[i] = value;
  }
}

}  // namespace fieldcast::fem::heat
