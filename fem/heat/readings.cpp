#include "fem/heat/readings.hpp"

#include <numeric>

#include "fem/mesh/locator.hpp"

namespace fieldcast::fem::heat {

Readings::Readings(std::span<const Gauge> gauges, const Problem& problem,
                   const StepSchedule& schedule, std::span<const double> start)
    : values(gauges.size()),
      latest(gauges.size()),
      gauges_(gauges),
      problem_(problem),
      start_(start),
      margin_(20 * schedule.instant()) {
  const Mesh& mesh = *problem.body->mesh;
  const auto& subdomain = problem.subdomain();
  const Locator locator(mesh);
  for (const auto& gauge : gauges) {
    const double duration = schedule.duration();
    const double time = gauge.time ? (*gauge.time)(problem.inputs) : duration;
    if (time > duration * (1 + 1e-9))
      throw InputError(
          gauge.time->place(),
          "is {:g} s, but the run ends at {:g} s. Make it earlier, or the duration longer.", time,
          duration);
    times_.push_back(std::min(time, duration));

    auto& weights = weights_.emplace_back();
    auto& subtracted = subtracted_.emplace_back();
    for (const auto& [probe, sign] : {std::pair{&gauge.at, 1}, {&gauge.minus, -1}}) {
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
    if (!gauge.region && !gauge.surface) continue;
    // An extreme is sought at the nodes, and those of a cut face may lie outside.
    weights = shape_integrals(gauge.region ? cells_of(*gauge.region, mesh)
                              : gauge.search_sign() == 0
                                  ? gauge.surface->faces(mesh, problem.inputs)
                                  : gauge.surface->whole_faces(mesh, problem.inputs),
                              *problem.body);
    double total = 0;
    for (const auto& entry : weights) total += entry.second;
    total = subdomain.sum(total);
    for (auto& entry : weights) entry.second /= total;
  }
}

double Readings::read(std::size_t index, const State& state, const Range& bounds) const {
  using enum Gauge::Quantity;
  const Gauge& gauge = gauges_[index];
  const auto& subdomain = problem_.subdomain();
  const auto& inductors = problem_.description.inductors;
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
  switch (gauge.quantity) {
    case temperature:
    case mean_temperature:
      sum = bounds.clamp(subdomain.sum(sum));
      return gauge.minus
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
    case travel: {
      const auto& inductor = inductors.end()[gauge.terms[0] - std::ssize(state.heat)];
      return inductor.travelled + inductor.travel(problem_.inputs, {.t = state.time});
    }
    default:
      for (const int term : gauge.terms) {
        const auto inductor = term - std::ssize(state.heat) + std::ssize(inductors);
        const bool has_losses = gauge.quantity == supplied_energy && inductor >= 0;
        sum += (gauge.quantity == heat_flow ? state.flows : state.heat)[term] /
               (has_losses ? inductors[inductor].efficiency(problem_.inputs) : 1);
      }
      return sum;
  }
}

void Readings::observe(const State& state, double step, const Range& bounds) {
  using enum Gauge::History;
  for (std::size_t i = 0; i < gauges_.size(); ++i) {
    const auto history = gauges_[i].history;
    if (state.time > times_[i] + margin_ || (history == last && state.time < times_[i] - margin_))
      continue;
    const double value = read(i, state, bounds);
    // Flows are known from the end of the first step.
    if (step == 0 || (step == state.time && gauges_[i].quantity == Gauge::Quantity::heat_flow))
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
