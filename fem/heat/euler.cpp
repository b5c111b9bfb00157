#include "fem/heat/euler.hpp"

namespace fieldcast::fem::heat {

EulerStepper::Solution EulerStepper::start(std::vector<double> temperature, double instant) {
  const std::vector<double> none(problem_.description.terms.size());
  const Range range = problem_.range_of(temperature);
  Solution level{{0, std::move(temperature), {}, range, none, none},
                 std::vector<double>(problem_.subdomain().owned())};
  if (!problem_.description.transient()) return level;
  problem_.loads.drivers.extend(range);
  newton_.evaluate(instant, level.state.temperature);
  level.stored = newton_.stored();
  return level;
}

EulerStepper::Solution EulerStepper::step(const Solution& now, double time, double instant,
                                          std::vector<double> guess, double tolerance,
                                          std::span<const NarrowLoads::Peak> peaks) {
  const double length = time - now.state.time;
  const double weight = problem_.description.transient() ? length : 1;
  problem_.loads.begin_step(now.state.time, length);
  const auto& subdomain = problem_.subdomain();
  auto known = now.stored;
  for (const auto& peak : peaks)
    if (subdomain.owns(peak.node)) known[subdomain.local(peak.node)] += weight * peak.power;
  newton_.solve(time - instant, weight, known, tolerance, guess);

  const Range range = problem_.range_of(guess);
  Solution next{{time, std::move(guess), {}, range, newton_.flows(), now.state.heat},
                newton_.stored()};
  for (const double load : newton_.nodal_loads()) next.gross_flow += std::abs(load) / 2;
  for (const int node : problem_.loads.dirichlet_nodes()) {
    const double flow = (next.stored[node] - known[node]) / weight - newton_.rate()[node];
    next.state.flows[problem_.loads.dirichlet_term(node)] += flow;
    next.gross_flow += std::abs(flow) / 2;
  }
  subdomain.sum_in_place(next.state.flows);
  next.gross_flow = subdomain.sum(next.gross_flow);
  for (const auto& peak : peaks) {
    next.state.flows[peak.term] += peak.power;
    problem_.loads.drivers.extend(std::copysign(infinity, peak.power));
  }
  next.gross_heat = now.gross_heat + length * next.gross_flow;
  for (std::size_t term = 0; term < next.state.heat.size(); ++term)
    next.state.heat[term] += length * next.state.flows[term];
  return next;
}

}  // namespace fieldcast::fem::heat
