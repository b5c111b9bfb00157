#include "fem/heat/newton_solver.hpp"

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
      linear_(linear_materials_ && problem.loads.traits().linear),
      patient_(!transient_ || problem.description.any_load_law(&Law::jumps_with_temperature)),
      solver_(make_solver()) {
  const std::vector<double> zeros(subdomain_.size());
  nodal_.assign(problem.curves.size(), {zeros, zeros, zeros, zeros});
  make_snes();
}

void NewtonSolver::make_snes() {
  static constexpr auto call = [](void* context, const auto& work) {
    auto& self = *static_cast<NewtonSolver*>(context);
    return self.guard_.run([&] { work(self); });
  };
  const auto residual = [](SNES, Vec x, Vec f, void* context) {
    return call(context, [&](NewtonSolver& self) {
      copy_from(x, *self.iteration_.temperature);
      self.subdomain_.update_ghosts(self.iteration_.temperature->data());
      self.find_residual(f);
    });
  };
  const auto jacobian = [](SNES, Vec, Mat, Mat, void* context) {
    return call(context, [](NewtonSolver& self) {
      if (self.iteration_.renew) self.update_jacobian(self.iteration_.weight);
    });
  };
  const auto invert = [](PC pc, Vec f, Vec y) {
    void* context = nullptr;
    if (const auto code = PCShellGetContext(pc, static_cast<void*>(&context))) return code;
    return call(context, [&](NewtonSolver& self) {
      std::vector<double> values(self.subdomain_.owned());
      copy_from(f, values);
      self.solver_.solve(values, self.rough_ || !self.linear_ ? 1e-3
                                 : self.transient_            ? 1e-5
                                                              : 1e-11);
      copy_to(y, values);
    });
  };
  const auto update = [](SNESLineSearch search, void* context) {
    return call(context, [&](NewtonSolver& self) { self.apply_update(search); });
  };
  const auto test = [](SNES, PetscInt, double, double, double, SNESConvergedReason* reason,
                       void* context) {
    const auto& self = *static_cast<NewtonSolver*>(context);
    *reason = self.guard_.failed()        ? SNES_DIVERGED_INNER
              : self.iteration_.converged ? SNES_CONVERGED_SNORM_RELATIVE
                                          : SNES_CONVERGED_ITERATING;
    return PetscErrorCode{};
  };
  check(MatCreateVecs(solver_.matrix(), unknowns_.out(), nullptr));
  check(SNESCreate(subdomain_.comm(), snes_.out()));
  check(SNESSetOptionsPrefix(snes_, "heat_"));
  check(SNESSetType(snes_, SNESNEWTONLS));
  check(SNESSetFunction(snes_, nullptr, residual, this));
  check(SNESSetJacobian(snes_, solver_.matrix(), solver_.matrix(), jacobian, this));
  check(SNESSetConvergenceTest(snes_, test, this, nullptr));

  // LinearSolver changes its KSP as it goes, so SNES reaches it through a shell.
  KSP ksp = nullptr;
  PC pc = nullptr;
  check(SNESGetKSP(snes_, &ksp));
  check(KSPSetOptionsPrefix(ksp, "heat_shell_"));
  check(KSPSetType(ksp, KSPPREONLY));
  check(KSPGetPC(ksp, &pc));
  check(PCSetType(pc, PCSHELL));
  check(PCShellSetContext(pc, this));
  check(PCShellSetApply(pc, invert));

  SNESLineSearch search = nullptr;
  check(SNESGetLineSearch(snes_, &search));
  check(SNESLineSearchAppendOptionsPrefix(search, "shell_"));  // No other type may replace it.
  check(SNESLineSearchSetType(search, SNESLINESEARCHSHELL));
#if PETSC_VERSION_GE(3, 21, 0)
  check(SNESLineSearchShellSetApply(search, update, this));
#else
  check(SNESLineSearchShellSetUserFunc(search, update, this));
#endif
  check(SNESSetTolerances(snes_, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, patient_ ? 200 : 12,
                          PETSC_DEFAULT));
  check(SNESSetFromOptions(snes_));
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

void NewtonSolver::find_residual(Vec residual) {
  const Iteration& now = iteration_;
  evaluate(now.time, *now.temperature, now.renew && !now.converged);
  std::vector<double> values(rate_.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = stored_[i] - (now.known[i] + now.weight * rate_[i]);
  for (const int node : problem_.loads.dirichlet_nodes()) values[node] = 0;
  copy_to(residual, values);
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

/// Backtracks along the curve of move(). PETSc's own line searches follow its chord, along which
/// the residual need not fall.
void NewtonSolver::apply_update(SNESLineSearch search) {
  Iteration& now = iteration_;
  Vec unknowns = nullptr;
  Vec residual = nullptr;
  Vec update = nullptr;
  double before = 0;
  check(SNESLineSearchGetVecs(search, &unknowns, &residual, &update, nullptr, nullptr));
  check(SNESLineSearchGetNorms(search, nullptr, &before, nullptr));
  double size = 0;
  check(VecNorm(update, NORM_INFINITY, &size));
  const bool first = now.last_size == 0;
  if (!first) contraction_ = size / now.last_size;
  now.last_size = size;
  now.renew = !transient_ || (!first && contraction_ > 0.05);
  // The remaining error, assuming that the updates shrink geometrically.
  const double rest =
      !first && contraction_ < 0.5 ? size * contraction_ / (1 - contraction_) : size;
  now.converged = linear_ || rest <= now.tolerance;

  const auto from = *now.temperature;
  std::vector<double> change(subdomain_.owned());
  copy_from(update, change);
  double norm = 0;
  for (int halvings = 0;; ++halvings) {
    const bool last_try = now.converged || halvings == (patient_ ? 20 : 2);
    move(from, change, -std::exp2(-halvings), *now.temperature);  // SNES subtracts its updates.
    try {
      find_residual(residual);
    } catch (const InputError&) {
      if (last_try) throw;
      continue;  // The trial temperature is outside a law's domain.
    }
    check(VecNorm(residual, NORM_2, &norm));
    if (norm < before || last_try) break;
  }
  copy_to(unknowns, *now.temperature);
  check(SNESLineSearchSetNorms(search, 0, norm, size));
  // A Jacobian from inside a peak of heat capacity makes updates beyond the peak look falsely
  // small.
  if (now.converged && transient_ && !linear_ && size > now.tolerance && norm > before / 2) {
    now.converged = false;
    now.renew = true;
    evaluate(now.time, *now.temperature, true);
  }
}

void NewtonSolver::solve(double time, double weight, std::span<const double> known,
                         double tolerance, std::vector<double>& temperature) {
  const auto fixed = problem_.loads.dirichlet_values(time);
  for (std::size_t k = 0; k < fixed.size(); ++k)
    temperature[problem_.loads.dirichlet_nodes()[k]] = fixed[k];
  copy_to(unknowns_, temperature);

  // A linear problem takes one iteration, so its Jacobian must be exact. A nonlinear transient
  // reuses its Jacobian until convergence slows (modified Newton).
  const bool renew =
      std::abs(weight - jacobian_weight_) > 1e-10 * weight ||
      (linear_ ? problem_.loads.traits().slopes_use_time : rough_ || contraction_ > 0.01);
  iteration_ = {time, weight, known, tolerance, &temperature, renew};
  guard_.finish(SNESSolve(snes_, nullptr, unknowns_));
  SNESConvergedReason reason{};
  check(SNESGetConvergedReason(snes_, &reason));
  if (reason <= 0 || !iteration_.converged)
    throw WorkError(
        "the temperatures do not settle. Check that the body can lose the heat that it takes in, "
        "and that no load or property jumps with temperature.");
}

}  // namespace fieldcast::fem::heat
