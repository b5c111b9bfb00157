#include "fem/heat/balance.hpp"

#include <numeric>

namespace fieldcast::fem::heat {
namespace {

double row_times(const Zone& zone, const std::vector<double>& matrix, int row,
                 const std::vector<double>& values) {
  double sum = 0;
  for (int e = zone.starts[row]; e < zone.starts[row + 1]; ++e)
    sum += matrix[e] * values[zone.columns[e]];
  return sum;
}

}  // namespace

Balance::Balance(Problem& problem)
    : problem_(problem),
      partition_(problem.partition()),
      transient_(problem.description.transient()),
      linear_materials_(std::ranges::all_of(problem.matter, &Matter::linear)),
      solver_(make_solver()) {
  const std::vector<double> zeros(partition_.size());
  nodal_.assign(problem.matter.size(), {zeros, zeros, zeros, zeros});
}

/// The entries are those of each zone, those of the loads, and a diagonal for the held nodes.
LinearSolver Balance::make_solver() const {
  const Loads& loads = problem_.loads;
  std::vector<int> rows;
  std::vector<int> columns;
  const auto add = [&](int row, int column) {
    const bool free = row < partition_.owned() && !loads.is_held(row) && !loads.is_held(column);
    rows.push_back(free ? partition_.global(row) : -1);
    columns.push_back(free ? partition_.global(column) : -1);
  };
  for (const auto& zone : problem_.body->zones)
    for (int row = 0; row < partition_.owned(); ++row)
      for (int e = zone.starts[row]; e < zone.starts[row + 1]; ++e) add(row, zone.columns[e]);
  for (const auto& [row, column] : loads.slope_entries()) add(row, column);
  for (const int node : loads.held()) {
    rows.push_back(partition_.global(node));
    columns.push_back(rows.back());
  }
  return {
      *problem_.body,
      std::move(rows),
      std::move(columns),
      {.symmetric = linear_materials_ && !loads.has_temperature_law(), .many_solves = transient_}};
}

void Balance::evaluate(double time, std::span<const double> temperature) {
  problem_.loads.evaluate(time, temperature, load_, true);
  rate_ = load_.nodal;
  stored_.assign(rate_.size(), 0);
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Zone& zone = problem_.body->zones[m];
    const Matter& matter = *problem_.matter[m];
    Nodal& at = nodal_[m];
    for (const int node : zone.nodes) {
      const auto conducting = matter.conductivity(temperature[node]);
      const auto storing = transient_ ? matter.capacity(temperature[node]) : Curve::Sample{};
      at.conductivity[node] = conducting.value;
      at.potential[node] = conducting.integral;
      at.capacity[node] = storing.value;
      at.enthalpy[node] = storing.integral;
    }
    for (const int row : zone.nodes) {
      if (row >= partition_.owned()) break;
      rate_[row] -= row_times(zone, zone.conduction, row, at.potential);
      stored_[row] += zone.mass.empty() ? zone.volumes[row] * at.enthalpy[row]
                                        : row_times(zone, zone.mass, row, at.enthalpy);
    }
  }
}

void Balance::update_jacobian(double weight) {
  const bool changed = !linear_materials_ || load_.slopes != jacobian_slopes_ ||
                       std::abs(weight - jacobian_weight_) > 1e-10 * weight;
  if (partition_.max(changed ? 1 : 0) == 0) return;
  jacobian_weight_ = weight;
  jacobian_slopes_ = load_.slopes;
  std::size_t count = load_.slopes.size() + problem_.loads.held().size();
  for (const auto& zone : problem_.body->zones) count += zone.columns.size();
  jacobian_.resize(count, 1);

  double* value = jacobian_.data();
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Zone& zone = problem_.body->zones[m];
    const Nodal& at = nodal_[m];
    for (int row = 0; row < partition_.owned(); ++row)
      for (int e = zone.starts[row]; e < zone.starts[row + 1]; ++e) {
        const int column = zone.columns[e];
        const double mass = !zone.mass.empty() ? zone.mass[e]
                            : column == row    ? zone.volumes[row]
                                               : 0;
        *value++ =
            mass * at.capacity[column] + weight * zone.conduction[e] * at.conductivity[column];
      }
  }
  for (const double slope : load_.slopes) *value++ = weight * slope;
  solver_.set_values(jacobian_);
}

double Balance::find_residual(double weight, std::span<const double> known,
                              std::vector<double>& residual) const {
  residual.resize(rate_.size());
  for (std::size_t i = 0; i < rate_.size(); ++i)
    residual[i] = known[i] + weight * rate_[i] - stored_[i];
  for (const int node : problem_.loads.held()) residual[node] = 0;
  return std::sqrt(
      partition_.sum(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0)));
}

/// A steady body moves along its potential, in which conduction is linear. A transient one moves
/// along its enthalpy where that is the shorter way, so as not to leap a peak of heat capacity.
void Balance::move(std::span<const double> from, std::span<const double> change, double share,
                   std::vector<double>& to) const {
  for (int node = 0; node < partition_.owned(); ++node)
    to[node] = from[node] + share * change[node];
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Curve& curve =
        transient_ ? problem_.matter[m]->capacity : problem_.matter[m]->conductivity;
    if (curve.constant()) continue;
    for (const int node : problem_.body->zones[m].nodes) {
      if (node >= partition_.owned() || change[node] == 0) continue;
      const auto start = curve(from[node]);
      const double aim = share * change[node] * start.value;
      if (!transient_ || std::abs(curve(to[node]).integral - start.integral) > 1.05 * std::abs(aim))
        to[node] = curve.inverse(start.integral + aim);
    }
  }
  partition_.share(to.data());
}

void Balance::respond(std::span<double> heat, double tolerance) {
  for (const int node : problem_.loads.held()) heat[node] = 0;
  solver_.solve(heat, tolerance);
}

void Balance::solve(double time, double weight, std::span<const double> known, double tolerance,
                    std::vector<double>& temperature) {
  const auto fixed = problem_.loads.held_temperatures(time);
  for (std::size_t k = 0; k < fixed.size(); ++k) temperature[problem_.loads.held()[k]] = fixed[k];
  partition_.share(temperature.data());
  evaluate(time, temperature);

  const bool linear = linear_materials_ && problem_.loads.linear();
  const double linear_tolerance = !linear ? 1e-3 : transient_ ? 1e-6 : 1e-11;
  std::vector<double> change;
  std::vector<double> residual;
  double norm = find_residual(weight, known, residual);
  double last_size = 0;
  for (int iteration = 0; iteration < (transient_ ? 12 : 200) && std::isfinite(norm); ++iteration) {
    update_jacobian(weight);
    change = residual;
    respond(change, linear_tolerance);
    double size = 0;
    for (const double value : change) size = std::max(size, std::abs(value));
    size = partition_.max(size);
    // While the changes shrink at least geometrically, the rest of them sum to this.
    const double rest = size < last_size / 2 ? size * size / (last_size - size) : size;
    const bool converged = linear || rest <= tolerance;

    const auto from = temperature;
    const double before = norm;
    for (int halvings = 0;; ++halvings) {
      const bool last_try = converged || halvings == (transient_ ? 2 : 20);
      move(from, change, std::exp2(-halvings), temperature);
      try {
        evaluate(time, temperature);
      } catch (const InputError&) {
        if (last_try) throw;
        continue;  // A law is not defined that far out.
      }
      norm = find_residual(weight, known, residual);
      if (norm < before || last_try) break;
    }
    if (converged && std::isfinite(norm)) return;
    last_size = size;
  }
  throw WorkError(
      "the temperatures do not settle. Check that the body can lose the heat that it takes in, "
      "and that no load or property jumps with temperature.");
}

}  // namespace fieldcast::fem::heat
