#include "fem/heat/implicit.hpp"

#include "fem/heat/newton_solver.hpp"

namespace fieldcast::fem::heat {
namespace {

constexpr int stage_count = 4;
using Row = std::array<double, stage_count>;
constexpr double diagonal = 1767732205903.0 / 4055673282236;
constexpr Row stage_times{0, 2 * diagonal, 0.6, 1};
constexpr std::array<Row, stage_count> tableau{
    {{},
     {diagonal, diagonal},
     {2746238789719.0 / 10658868560708, -640167445237.0 / 6845629431997, diagonal},
     {1471266399579.0 / 7840856788654, -4482444167858.0 / 7529755066697,
      11266239266428.0 / 11593286722821, diagonal}}};
constexpr Row embedded{2756255671327.0 / 12835298489170, -10771552573575.0 / 22201958757719,
                       9247589265047.0 / 10645013368117, 2193209047091.0 / 5459859503100};

void add_scaled(std::vector<double>& sum, double factor, const std::vector<double>& values) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

}  // namespace

double solve_steady(Problem& problem, State& state) {
  NewtonSolver balance(problem);
  const std::vector<double> nothing(problem.subdomain().owned());
  balance.solve(0, 1, nothing, 1e-9 * (100 + std::abs(state.range.high)), state.temperature);
  state.range = problem.range_of(state.temperature);
  state.flows = balance.flows();
  double reaction_flow = 0;
  for (const int node : problem.loads.dirichlet_nodes()) {
    state.flows[problem.loads.dirichlet_term(node)] -= balance.rate()[node];
    reaction_flow += std::abs(balance.rate()[node]);
  }
  problem.subdomain().sum_in_place(state.flows);
  return problem.subdomain().sum(reaction_flow);
}

ImplicitStepper::ImplicitStepper(Problem& problem)
    : problem_(problem), newton_(std::make_unique<NewtonSolver>(problem)) {}

ImplicitStepper::~ImplicitStepper() = default;

double ImplicitStepper::step(const State& before, const State& now, State& next, double instant,
                             double tolerance) {
  const double length = next.time - now.time;
  problem_.loads.begin_step(now.time, length);
  newton_->evaluate(now.time + instant, now.temperature);
  const auto stored = newton_->stored();
  std::array<std::vector<double>, stage_count> rates{newton_->rate()};
  std::vector<double> heat(now.heat.size());
  add_scaled(heat, length * tableau.back()[0], newton_->flows());

  std::vector<double> known;
  std::array<std::vector<double>, stage_count> fields{now.temperature};
  for (int s = 1; s < stage_count; ++s) {
    const double time = std::min(now.time + stage_times[s] * length, next.time - instant);
    known = stored;
    for (int j = 0; j < s; ++j) add_scaled(known, length * tableau[s][j], rates[j]);
    if (s == 1)
      extrapolate(before, now, time, fields[s]);
    else
      fields[s].resize(now.temperature.size());
    for (int j = 0; s > 1 && j < s; ++j) {
      double lagrange = 1;  // The first guess is the polynomial through the stages so far.
      for (int k = 0; k < s; ++k)
        if (k != j)
          lagrange *= (stage_times[s] - stage_times[k]) / (stage_times[j] - stage_times[k]);
      add_scaled(fields[s], lagrange, fields[j]);
    }
    newton_->solve(time, diagonal * length, known, tolerance, fields[s]);
    rates[s] = newton_->rate();
    add_scaled(heat, length * tableau.back()[s], newton_->flows());
  }

  next.temperature = std::move(fields.back());
  next.range = problem_.range_of(next.temperature);
  next.flows = newton_->flows();
  for (const int node : problem_.loads.dirichlet_nodes()) {
    const int term = problem_.loads.dirichlet_term(node);
    heat[term] += newton_->stored()[node] - known[node] - diagonal * length * rates.back()[node];
    next.flows[term] += (newton_->stored()[node] - stored[node]) / length - rates.back()[node];
  }
  problem_.subdomain().sum_in_place(next.flows);
  problem_.subdomain().sum_in_place(heat);
  next.heat = now.heat;
  add_scaled(next.heat, 1, heat);

  std::vector<double> error(stored.size());
  for (int s = 0; s < stage_count; ++s)
    add_scaled(error, length * (tableau.back()[s] - embedded[s]), rates[s]);
  newton_->solve_linearised(error, 1e-4);
  double largest = 0;
  for (const double value : error) largest = std::max(largest, std::abs(value));
  return problem_.subdomain().max(largest);
}

}  // namespace fieldcast::fem::heat
