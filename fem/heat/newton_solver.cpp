#include "fem/heat/newton_solver.hpp"

#include <numeric>

namespace fieldcast::fem::heat {
namespace {

double row_times(const Zone& zone, const std::vector<double>& matrix, int row,
                 const std::vector<double>& values) {
  // Two sums, so that each addition need not wait for the last.
  std::array<double, 2> sums{};
  int e = zone.starts[row];
  for (; e + 1 < zone.starts[row + 1]; e += 2)
    for (int i = 0; i < 2; ++i) sums[i] += matrix[e + i] * values[zone.columns[e + i]];
  if (e < zone.starts[row + 1]) sums[0] += matrix[e] * values[zone.columns[e]];
  return sums[0] + sums[1];
}

bool has_thermostat(const Description& description) {
  const auto jumps = [](const Boundary& boundary) {
    return std::ranges::any_of(boundary.laws(), &Law::jumps_with_temperature);
  };
  return std::ranges::any_of(description.boundaries, jumps) ||
         std::ranges::any_of(description.sources, &Law::jumps_with_temperature, &Source::strength);
}

}  // namespace

NewtonSolver::NewtonSolver(Problem& problem, Accuracy accuracy)
    : problem_(problem),
      subdomain_(problem.subdomain()),
      transient_(problem.description.transient()),
      rough_(accuracy == Accuracy::rough),
      linear_materials_(std::ranges::all_of(problem.curves, &MaterialCurves::linear)),
      solver_(make_solver()) {
  const std::vector<double> zeros(subdomain_.size());
  nodal_.assign(problem.curves.size(), {zeros, zeros, zeros, zeros});
}

/// The entries are those of each zone, those of the loads, and a diagonal for the held nodes.
LinearSolver NewtonSolver::make_solver() const {
  const Loads& loads = problem_.loads;
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  const auto add = [&](int row, int column) {
    const bool free = row < subdomain_.owned() && !loads.is_held(row) && !loads.is_held(column);
    rows.push_back(free ? subdomain_.global(row) : -1);
    columns.push_back(free ? subdomain_.global(column) : -1);
  };
  for (const auto& zone : problem_.body->zones)
    for (int row = 0; row < subdomain_.owned(); ++row)
      for (int e = zone.starts[row]; e < zone.starts[row + 1]; ++e) add(row, zone.columns[e]);
  for (const auto& [row, column] : loads.slope_entries()) add(row, column);
  for (const int node : loads.held()) {
    rows.push_back(subdomain_.global(node));
    columns.push_back(rows.back());
  }
  return {*problem_.body,
          std::move(rows),
          std::move(columns),
          {.symmetric = linear_materials_ && !loads.has_temperature_law(),
           .many_solves = transient_ && !rough_,
           .petsc_options = problem_.description.petsc_options}};
}

void NewtonSolver::evaluate(double time, std::span<const double> temperature, bool with_slopes) {
  problem_.loads.evaluate(time, temperature, load_, with_slopes);
  rate_ = load_.nodal;
  stored_.assign(rate_.size(), 0);
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Zone& zone = problem_.body->zones[m];
    const MaterialCurves& curves = *problem_.curves[m];
    Nodal& at = nodal_[m];
    for (const int node : zone.nodes) {
      const auto conducting = curves.conductivity(temperature[node]);
      const auto storing = transient_ ? curves.capacity(temperature[node]) : Curve::Sample{};
      at.conductivity[node] = conducting.value;
      at.potential[node] = conducting.integral;
      at.capacity[node] = storing.value;
      at.enthalpy[node] = storing.integral;
    }
    for (const int row : zone.nodes) {
      if (row >= subdomain_.owned()) break;
      rate_[row] -= row_times(zone, zone.conduction, row, at.potential);
      stored_[row] += zone.mass.empty() ? zone.volumes[row] * at.enthalpy[row]
                                        : row_times(zone, zone.mass, row, at.enthalpy);
    }
  }
}

void NewtonSolver::update_jacobian(double weight) {
  jacobian_weight_ = weight;
  std::size_t count = load_.slopes.size() + problem_.loads.held().size();
  for (const auto& zone : problem_.body->zones) count += zone.columns.size();
  jacobian_.resize(count, 1);

  double* value = jacobian_.data();
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Zone& zone = problem_.body->zones[m];
    const Nodal& at = nodal_[m];
    for (int row = 0; row < subdomain_.owned(); ++row)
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

double NewtonSolver::find_residual(double weight, std::span<const double> known,
                                   std::vector<double>& residual) const {
  residual.resize(rate_.size());
  for (std::size_t i = 0; i < rate_.size(); ++i)
    residual[i] = known[i] + weight * rate_[i] - stored_[i];
  for (const int node : problem_.loads.held()) residual[node] = 0;
  return std::sqrt(
      subdomain_.sum(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0)));
}

/// A steady body moves along its potential, in which conduction is linear. A transient one moves
/// along its enthalpy where that is the shorter way, so as not to leap a peak of heat capacity.
void NewtonSolver::move(std::span<const double> from, std::span<const double> change, double share,
                        std::vector<double>& to) const {
  for (int node = 0; node < subdomain_.owned(); ++node)
    to[node] = from[node] + share * change[node];
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Curve& curve =
        transient_ ? problem_.curves[m]->capacity : problem_.curves[m]->conductivity;
    if (curve.constant()) continue;
    for (const int node : problem_.body->zones[m].nodes) {
      if (node >= subdomain_.owned() || change[node] == 0) continue;
      const auto start = curve(from[node]);
      const double aim = share * change[node] * start.value;
      if (!transient_ || std::abs(curve(to[node]).integral - start.integral) > 1.05 * std::abs(aim))
        to[node] = curve.inverse(start.integral + aim);
    }
  }
  subdomain_.share(to.data());
}

void NewtonSolver::respond(std::span<double> heat, double tolerance) {
  for (const int node : problem_.loads.held()) heat[node] = 0;
  solver_.solve(heat, tolerance);
}

void NewtonSolver::solve(double time, double weight, std::span<const double> known,
                         double tolerance, std::vector<double>& temperature) {
  const auto fixed = problem_.loads.held_temperatures(time);
  for (std::size_t k = 0; k < fixed.size(); ++k) temperature[problem_.loads.held()[k]] = fixed[k];
  subdomain_.share(temperature.data());

  // A linear problem is solved at once, so its matrix must be exact. For a nonlinear transient, the
  // matrix is renewed only when its age begins to slow the iterations.
  const bool linear = linear_materials_ && problem_.loads.linear();
  const double linear_tolerance = rough_ || !linear ? 1e-3 : transient_ ? 1e-5 : 1e-11;
  bool renew = std::abs(weight - jacobian_weight_) > 1e-10 * weight ||
               (linear ? problem_.loads.slopes_use_time() : rough_ || contraction_ > 0.01);
  evaluate(time, temperature, renew);
  std::vector<double> change;
  std::vector<double> residual;
  double norm = find_residual(weight, known, residual);
  double last_size = 0;
  // A transient can shorten its step instead, but that does not help with a thermostat's steep law.
  const bool patient = !transient_ || has_thermostat(problem_.description);
  for (int iteration = 0; iteration < (patient ? 200 : 12) && std::isfinite(norm); ++iteration) {
    if (renew) update_jacobian(weight);
    change = residual;
    respond(change, linear_tolerance);
    double size = 0;
    for (const double value : change) size = std::max(size, std::abs(value));
    size = subdomain_.max(size);
    if (iteration > 0) contraction_ = last_size > 0 ? size / last_size : 0;
    renew = !transient_ || (iteration > 0 && contraction_ > 0.05);
    // While the changes shrink at least geometrically, the rest of them sum to this.
    const double rest =
        iteration > 0 && contraction_ < 0.5 ? size * contraction_ / (1 - contraction_) : size;
    const bool converged = linear || rest <= tolerance;

    const auto from = temperature;
    const double before = norm;
    for (int halvings = 0;; ++halvings) {
      const bool last_try = converged || halvings == (patient ? 20 : 2);
      move(from, change, std::exp2(-halvings), temperature);
      try {
        evaluate(time, temperature, renew && !converged);
      } catch (const InputError&) {
        if (last_try) throw;
        continue;  // A law is not defined that far out.
      }
      norm = find_residual(weight, known, residual);
      if (norm < before || last_try) break;
    }
    // A matrix from within a peak of heat capacity makes every change beyond the peak look small.
    const bool stalled = transient_ && !linear && size > tolerance && norm > before / 2;
    if (converged && stalled) {
      renew = true;
      evaluate(time, temperature, true);
    } else if (converged && std::isfinite(norm)) {
      return;
    }
    last_size = size;
  }
  throw WorkError(
      "the temperatures do not settle. Check that the body can lose the heat that it takes in, "
      "and that no load or property jumps with temperature.");
}

}  // namespace fieldcast::fem::heat
