#include "fem/heat/explicit.hpp"

#include <numeric>
#include <utility>

namespace fieldcast::fem::heat {
namespace {

/// An implicit step, with its solves, costs about as much as this many stages.
constexpr int most_stages = 300;

auto as_array(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
}

/// The Collatz-Wielandt bound on the eigenvalues of K / V. It starts as Gershgorin's bound, and
/// each power iteration tightens it.
double fastest_decay(const MaterialBlock& block, const Subdomain& subdomain) {
  std::vector<double> mode(subdomain.size(), 1);
  auto next = mode;
  double bound = 1;
  for (int product = 0; product < 24; ++product) {
    double growth = 0;
    for (int row = 0; row < subdomain.owned(); ++row) {
      double sum = 0;
      for (int e = block.starts[row]; e < block.starts[row + 1]; ++e)
        sum += std::abs(block.conduction[e]) * mode[block.columns[e]];
      next[row] = std::max(sum / (bound * block.volumes[row]), 1e-100);
      growth = std::max(growth, sum / (block.volumes[row] * mode[row]));
    }
    bound = subdomain.max(growth);
    subdomain.update_ghosts(next.data());
    std::swap(mode, next);
  }
  return bound;
}

}  // namespace

bool allows_explicit_steps(const Description& description, const MeshedBody& body) {
  return description.transient() && !description.always_implicit && body.lumped() &&
         body.blocks.size() == 1;
}

kernels::Grid grid_of(const MeshedBody& body, const std::vector<const Loads*>& loads) {
  const MaterialBlock& block = body.blocks[0];
  kernels::Grid grid{body.subdomain.size(), block.volumes, block.starts, block.columns,
                     block.conduction};
  grid.loaded.resize(block.volumes.size());
  for (const Loads* each : loads) {
    grid.held = each->dirichlet_nodes();
    each->mark_loaded(grid.loaded);
  }
  if (!body.subdomain.alone())
    grid.share = [&body](double* values) { body.subdomain.update_ghosts(values); };
  return grid;
}

ExplicitStepper::ExplicitStepper(Problem& problem)
    : problem_(problem),
      block_(problem.body->blocks[0]),
      curves_(*problem.curves[0]),
      slope_entries_(problem.loads.couplings()),
      defect_(problem.subdomain().owned()) {
  for (const double volume : block_.volumes) inverse_volumes_.push_back(1 / volume);
  fastest_decay_ = fastest_decay(block_, problem.subdomain());
  volume_ = problem.subdomain().sum(as_array(block_.volumes).sum());
}

void ExplicitStepper::add_enthalpy(State& state) const {
  state.enthalpy.resize(defect_.size());
  for (std::size_t i = 0; i < defect_.size(); ++i)
    state.enthalpy[i] = curves_.capacity(state.temperature[i]).integral;
}

/// Tabulates the material over a padded, quantised window, so that the table is seldom rebuilt. The
/// window depends only on `range`, so a resumed run gets the same table.
void ExplicitStepper::tabulate(const Range& range) {
  const double room = std::exp2(std::ceil(std::log2(std::max(range.span(), 15.0) / 3.9)));
  const Range window{room * std::floor(range.low / room - 0.6),
                     room * std::ceil(range.high / room + 0.6)};
  if (std::exchange(window_, window) == window) return;
  table_.low = curves_.capacity(window.low).integral;
  table_.step = (curves_.capacity(window.high).integral - table_.low) / table_.pieces;
  for (int i = 0; i <= table_.pieces; ++i) {
    table_.temperature[i] = curves_.capacity.inverse(table_.low + i * table_.step);
    table_.potential[i] = curves_.conductivity(table_.temperature[i]).integral;
  }
}

ExplicitStepper::Slopes ExplicitStepper::steepest(const Range& range) const {
  const auto& temperatures = table_.temperature;
  const int first = std::ranges::lower_bound(temperatures, range.low) - temperatures.begin();
  const int last = std::ranges::upper_bound(temperatures, range.high) - temperatures.begin();
  Slopes rises;
  for (int i = std::max(first, 1); i <= std::min(last, table_.pieces); ++i) {
    rises.potential = std::max(rises.potential, table_.potential[i] - table_.potential[i - 1]);
    rises.temperature = std::max(rises.temperature, temperatures[i] - temperatures[i - 1]);
  }
  return {rises.potential / table_.step, rises.temperature / table_.step};
}

/// Whether the loads depend so strongly on temperature that treating them explicitly would limit
/// the step, either at one node with its thermal penetration layer or for the whole body.
bool ExplicitStepper::loads_are_stiff(double length, double stiffness) const {
  double fastest = 0;
  double total = 0;
  for (std::size_t i = 0; i < first_.slopes.size(); ++i) {
    fastest = std::max(fastest, first_.slopes[i] * inverse_volumes_[slope_entries_[i].first]);
    total += first_.slopes[i];
  }
  const auto& subdomain = problem_.subdomain();
  const double response = std::max(subdomain.max(fastest) / std::sqrt(1 + stiffness / 2),
                                   subdomain.sum(total) / volume_);
  return length * slopes_.temperature * response > 0.4;
}

/// Shifts the loads' linear interpolant in time so that its integral matches Simpson's rule. The
/// shift enters the error estimate.
void ExplicitStepper::bend_loads(const State& before, const State& now, double length) {
  extrapolate(before, now, now.time + length / 2, predicted_);
  problem_.loads.evaluate(now.time + length / 2, predicted_, actual_, false);
  for (const auto part : {&LoadVector::nodal, &LoadVector::flows})
    for (std::size_t i = 0; i < (actual_.*part).size(); ++i) {
      const double shift = (2 * (actual_.*part)[i] - (first_.*part)[i] - (last_.*part)[i]) / 3;
      (first_.*part)[i] += shift;
      (last_.*part)[i] += shift;
    }
}

std::optional<kernels::Step> ExplicitStepper::begin(const State& before, const State& now,
                                                    State& next, double instant) {
  Loads& loads = problem_.loads;
  const double length = next.time - now.time;
  const std::array times{now.time + instant, now.time + length / 2, next.time - instant};
  Range range = now.range;
  dirichlet_potentials_.resize(loads.dirichlet_nodes().size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    dirichlet_end_ = loads.dirichlet_values(times[i]);
    for (std::size_t k = 0; k < dirichlet_end_.size(); ++k) {
      range.extend(dirichlet_end_[k]);
      dirichlet_potentials_[k][i] = curves_.conductivity(dirichlet_end_[k]).integral;
    }
  }
  range = problem_.subdomain().merge(range);
  tabulate(range);
  // The stages must be stable at the temperatures that the step is heading for, too.
  const double reach = now.time > before.time ? 2 * length / (now.time - before.time) : 0;
  range.extend({now.range.low + reach * (now.range.low - before.range.low),
                now.range.high + reach * (now.range.high - before.range.high)});
  const double margin = 0.005 * window_.span();
  slopes_ = steepest(range.widened(margin));
  const double stiffness = 1.02 * length * fastest_decay_ * slopes_.potential;
  const int stages = kernels::stages_for(stiffness);

  loads.begin_step(now.time, length);
  loads.evaluate(times[0], now.temperature, first_, true);
  if (stages > most_stages || loads_are_stiff(length, stiffness)) return std::nullopt;
  extrapolate(before, now, next.time, predicted_);
  loads.evaluate(times[2], predicted_, last_, false);
  if (loads.traits().uses_time) bend_loads(before, now, length);

  next.enthalpy.resize(now.enthalpy.size());
  next.temperature.resize(now.temperature.size());
  using enum kernels::Step::Start;
  const auto start = !last_start_ ? given : *last_start_ == now.time ? last_start : last_end;
  last_start_ = now.time;
  return kernels::Step{.length = length,
                       .stages = stages,
                       .table = &table_,
                       .enthalpy = now.enthalpy.data(),
                       .first_load = first_.nodal.data(),
                       .last_load = last_.nodal.data(),
                       .held = dirichlet_potentials_,
                       .next_enthalpy = next.enthalpy.data(),
                       .next_temperature = next.temperature.data(),
                       .defect = defect_.data(),
                       .start = start,
                       .other_defects = &other_defects_};
}

/// Computes the reaction heat at the Dirichlet nodes, and restores their enthalpies.
void ExplicitStepper::add_reactions(const State& now, State& next) {
  for (const int node : problem_.loads.dirichlet_nodes()) {
    const int term = problem_.loads.dirichlet_term(node);
    const double enthalpy = curves_.capacity(next.temperature[node]).integral;
    next.heat[term] +=
        block_.volumes[node] * (enthalpy - std::exchange(next.enthalpy[node], enthalpy));
    next.flows[term] +=
        block_.volumes[node] * (enthalpy - now.enthalpy[node]) / (next.time - now.time) -
        actual_.nodal[node];
    for (int e = block_.starts[node]; e < block_.starts[node + 1]; ++e)
      next.flows[term] +=
          block_.conduction[e] * curves_.conductivity(next.temperature[block_.columns[e]]).integral;
    defect_[node] = 0;
    last_.nodal[node] = actual_.nodal[node];
  }
}

double ExplicitStepper::end(const State& now, State& next, double instant) {
  const auto& subdomain = problem_.subdomain();
  const double length = next.time - now.time;
  for (std::size_t k = 0; k < dirichlet_end_.size(); ++k)
    next.temperature[problem_.loads.dirichlet_nodes()[k]] = dirichlet_end_[k];
  subdomain.update_ghosts(next.temperature.data());
  next.range = problem_.range_of(next.temperature);
  if (!std::isfinite(subdomain.sum(as_array(defect_).sum() + other_defects_)) ||
      (!curves_.linear() && !window_.holds(next.range)))
    return infinity;

  problem_.loads.evaluate(next.time - instant, next.temperature, actual_, false);
  next.flows = actual_.flows;
  next.heat.resize(next.flows.size());
  for (std::size_t i = 0; i < next.heat.size(); ++i)
    next.heat[i] = length * (first_.flows[i] + last_.flows[i]) / 2;
  add_reactions(now, next);
  subdomain.sum_in_place(next.flows);
  subdomain.sum_in_place(next.heat);
  for (std::size_t i = 0; i < next.heat.size(); ++i) next.heat[i] += now.heat[i];

  const auto lag = (as_array(actual_.nodal) - as_array(last_.nodal)) * as_array(inverse_volumes_);
  const double squares = (as_array(defect_) + kernels::defect_weight * length * lag).square().sum();
  return slopes_.temperature *
         std::sqrt(subdomain.sum(squares + other_defects_) / subdomain.total());
}

}  // namespace fieldcast::fem::heat
