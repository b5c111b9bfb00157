#include "fem/heat/newton_solver.hpp"

#include <numeric>

namespace fieldcast::fem::heat {
namespace {

double row_times(const MaterialBlock& block, const std::vector<double>& matrix, int row,
                 const std::vector<double>& values) {
  // Two sums, so that each addition need not wait for the last.
  std::array<double, 2> sums{};
  int e = block.starts[row];
  for (; e + 1 < block.starts[row + 1]; e += 2)
    for (int i = 0; i < 2; ++i) sums[i] += matrix[e + i] * values[block.columns[e + i]];
  if (e < block.starts[row + 1]) sums[0] += matrix[e] * values[block.columns[e]];
  return sums[0] + sums[1];
}

}  // namespace

NewtonSolver::NewtonSolver(Problem& problem, Accuracy accuracy)
    : problem_(problem),
      subdomain_(problem.subdomain()),
      transient_(problem.description.transient()),
      rough_(accuracy == Accuracy::rough),
      linear_materials_(std::ranges::all_of(problem.curves, &MaterialCurves::linear)),
      has_thermostat_(problem.description.any_load_law(&Law::jumps_with_temperature)),
      solver_(make_solver()) {
  const std::vector<double> zeros(subdomain_.size());
  nodal_.assign(problem.curves.size(), {zeros, zeros, zeros, zeros});
}

/// The entries are those of each block, those of the loads, and a diagonal for the Dirichlet nodes.
LinearSolver NewtonSolver::make_solver() const {
  const Loads& loads = problem_.loads;
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  const auto add = [&](int row, int column) {
    const bool free =
        row < subdomain_.owned() && !loads.is_dirichlet(row) && !loads.is_dirichlet(column);
    rows.push_back(free ? subdomain_.global(row) : -1);
    columns.push_back(free ? subdomain_.global(column) : -1);
  };
  for (const auto& block : problem_.body->blocks)
    for (int row = 0; row < subdomain_.owned(); ++row)
      for (int e = block.starts[row]; e < block.starts[row + 1]; ++e) add(row, block.columns[e]);
  for (const auto& [row, column] : loads.couplings()) add(row, column);
  for (const int node : loads.dirichlet_nodes()) {
    rows.push_back(subdomain_.global(node));
    columns.push_back(rows.back());
  }
  return {*problem_.body,
          std::move(rows),
          std::move(columns),
          {.symmetric = linear_materials_ && loads.traits().symmetric,
           .many_solves = transient_ && !rough_,
           .solver = problem_.description.solver}};
}

void NewtonSolver::evaluate(double time, std::span<const double> temperature, bool with_slopes) {
  problem_.loads.evaluate(time, temperature, load_, with_slopes);
  rate_ = load_.nodal;
  stored_.assign(rate_.size(), 0);
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const MaterialBlock& block = problem_.body->blocks[m];
    const MaterialCurves& curves = *problem_.curves[m];
    Nodal& at = nodal_[m];
    for (const int node : block.nodes) {
      const auto conducting = curves.conductivity(temperature[node]);
      const auto storing = transient_ ? curves.capacity(temperature[node]) : Curve::Sample{};
      at.conductivity[node] = conducting.value;
      at.potential[node] = conducting.integral;
      at.capacity[node] = storing.value;
      at.enthalpy[node] = storing.integral;
    }
    for (const int row : block.nodes) {
      if (row >= subdomain_.owned()) break;
      rate_[row] -= row_times(block, block.conduction, row, at.potential);
      stored_[row] += block.mass.empty() ? block.volumes[row] * at.enthalpy[row]
                                         : row_times(block, block.mass, row, at.enthalpy);
    }
  }
}

void NewtonSolver::update_jacobian(double weight) {
  jacobian_weight_ = weight;
  std::size_t count = load_.slopes.size() + problem_.loads.dirichlet_nodes().size();
  for (const auto& block : problem_.body->blocks) count += block.columns.size();
  jacobian_.resize(count, 1);

  double* value = jacobian_.data();
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const MaterialBlock& block = problem_.body->blocks[m];
    const Nodal& at = nodal_[m];
    for (int row = 0; row < subdomain_.owned(); ++row)
      for (int e = block.starts[row]; e < block.starts[row + 1]; ++e) {
        const int column = block.columns[e];
        const double mass = !block.mass.empty() ? block.mass[e]
                            : column == row     ? block.volumes[row]
                                                : 0;
        *value++ =
            mass * at.capacity[column] + weight * block.conduction[e] * at.conductivity[column];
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
  for (const int node : problem_.loads.dirichlet_nodes()) residual[node] = 0;
  return std::sqrt(
      subdomain_.sum(std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0)));
}

/// Applies the Newton update in the Kirchhoff potential for a steady problem, where conduction is
/// then linear. A transient is updated in enthalpy where that gives the smaller change, so as not
/// to jump over a peak of heat capacity.
void NewtonSolver::move(std::span<const double> from, std::span<const double> change, double share,
                        std::vector<double>& to) const {
  for (int node = 0; node < subdomain_.owned(); ++node)
    to[node] = from[node] + share * change[node];
  for (std::size_t m = 0; m < nodal_.size(); ++m) {
    const Curve& curve =
        transient_ ? problem_.curves[m]->capacity : problem_.curves[m]->conductivity;
    if (curve.constant()) continue;
    for (const int node : problem_.body->blocks[m].nodes) {
      if (node >= subdomain_.owned() || change[node] == 0) continue;
      const auto start = curve(from[node]);
      const double aim = share * change[node] * start.value;
      if (!transient_ || std::abs(curve(to[node]).integral - start.integral) > 1.05 * std::abs(aim))
        to[node] = curve.inverse(start.integral + aim);
    }
  }
  subdomain_.update_ghosts(to.data());
}

void NewtonSolver::solve_linearised(std::span<double> heat, double tolerance) {
  for (const int node : problem_.loads.dirichlet_nodes()) heat[node] = 0;
  solver_.solve(heat, tolerance);
}

void NewtonSolver::solve(double time, double weight, std::span<const double> known,
                         double tolerance, std::vector<double>& temperature) {
  const auto fixed = problem_.loads.dirichlet_values(time);
  for (std::size_t k = 0; k < fixed.size(); ++k)
    temperature[problem_.loads.dirichlet_nodes()[k]] = fixed[k];
  subdomain_.update_ghosts(temperature.data());

  // A linear problem takes one iteration, so its Jacobian must be exact. A nonlinear transient
  // reuses its Jacobian until convergence slows (modified Newton).
  const bool linear = linear_materials_ && problem_.loads.traits().linear;
  const double linear_tolerance = rough_ || !linear ? 1e-3 : transient_ ? 1e-5 : 1e-11;
  bool renew = std::abs(weight - jacobian_weight_) > 1e-10 * weight ||
               (linear ? problem_.loads.traits().slopes_use_time : rough_ || contraction_ > 0.01);
  evaluate(time, temperature, renew);
  std::vector<double> change;
  std::vector<double> residual;
  double norm = find_residual(weight, known, residual);
  double last_size = 0;
  // A transient can shorten its step instead, but that does not help with a thermostat's steep law.
  const bool patient = !transient_ || has_thermostat_;
  for (int iteration = 0; iteration < (patient ? 200 : 12) && std::isfinite(norm); ++iteration) {
    if (renew) update_jacobian(weight);
    change = residual;
    solve_linearised(change, linear_tolerance);
    double size = 0;
    for (const double value : change) size = std::max(size, std::abs(value));
    size = subdomain_.max(size);
    if (iteration > 0) contraction_ = last_size > 0 ? size / last_size : 0;
    renew = !transient_ || (iteration > 0 && contraction_ > 0.05);
    // The remaining error, assuming that the updates shrink geometrically.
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
        continue;  // The trial temperature is outside a law's domain.
      }
      norm = find_residual(weight, known, residual);
      if (norm < before || last_try) break;
    }
    // A Jacobian from inside a peak of heat capacity makes updates beyond the peak look falsely
    // small.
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
