#include "fem/heat/implicit.hpp"

#include <petscts.h>

#include "fem/heat/newton_solver.hpp"

namespace fieldcast::fem::heat {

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

/// TS integrates the enthalpy stored at the owned nodes, followed by this rank's part of each
/// term's heat. That conserves energy and needs no mass matrix, but the rates are functions of the
/// temperatures. Each stage is therefore solved for those, by a NewtonSolver in a shell SNES.
class ImplicitStepper::Integrator {
 public:
  explicit Integrator(Problem& problem);
  double step(const State& before, const State& now, State& next, double instant, double tolerance);

 private:
  struct Stage {
    double time;  ///< From the start of the step, as are the times of TS.
    std::vector<double> temperature;
  };

  /// The nodal values, followed by one for each term.
  [[nodiscard]] static std::vector<double> joined(std::vector<double> nodal,
                                                  const std::vector<double>& terms) {
    nodal.insert(nodal.end(), terms.begin(), terms.end());
    return nodal;
  }
  [[nodiscard]] std::vector<double> rates() const {
    return joined(newton_.rate(), newton_.flows());
  }
  void solve_stage(double time, Vec state, Vec derivative, double shift);

  Problem& problem_;
  NewtonSolver newton_;
  CallbackGuard guard_;
  OwnedVec state_, work_;
  OwnedMat identity_;
  Owned<TS, TSDestroy> ts_;

  // These describe the current step.
  const State* before_ = nullptr;
  const State* now_ = nullptr;
  double latest_ = 0;  ///< No load is taken after this time.
  double tolerance_ = 0;
  std::vector<Stage> stages_;
  std::vector<double> values_;  ///< The state of TS at the last stage.
};

ImplicitStepper::Integrator::Integrator(Problem& problem)
    : problem_(problem),
      newton_(problem),
      values_(problem.subdomain().owned() + problem.description.terms.size()) {
  static constexpr auto self = [](void* context) { return static_cast<Integrator*>(context); };
  // Only the first stage, which is explicit, uses this result, and step() has evaluated it.
  const auto rate = [](TS, double, Vec, Vec result, void* context) {
    return self(context)->guard_.run([&] { copy_to(result, self(context)->rates()); });
  };
  // TS states a stage's whole equation only when it asks for the Jacobian.
  const auto stage = [](TS, double time, Vec state, Vec derivative, double shift, Mat, Mat,
                        void* context) {
    return self(context)->guard_.run(
        [&] { self(context)->solve_stage(time, state, derivative, shift); });
  };
  const auto solve = [](SNES snes, Vec state) {
    void* context = nullptr;
    if (const auto code = SNESShellGetContext(snes, static_cast<void*>(&context))) return code;
    Integrator& own = *self(context);
    return own.guard_.run([&] {
      check(SNESComputeFunction(snes, state, own.work_));
      check(SNESComputeJacobian(snes, state, own.identity_, own.identity_));
      copy_to(state, own.values_);
    });
  };
  MPI_Comm comm = problem.subdomain().comm();
  const auto size = static_cast<PetscInt>(values_.size());
  check(MatCreateConstantDiagonal(comm, size, size, PETSC_DETERMINE, PETSC_DETERMINE, 1,
                                  identity_.out()));
  check(MatCreateVecs(identity_, state_.out(), work_.out()));
  check(TSCreate(comm, ts_.out()));
  check(TSSetType(ts_, TSARKIMEX));
  check(TSARKIMEXSetType(ts_, TSARKIMEX3));
  check(TSARKIMEXSetFullyImplicit(ts_, PETSC_TRUE));
  check(TSSetSolution(ts_, state_));
  check(TSSetRHSFunction(ts_, nullptr, rate, this));
  check(TSSetIJacobian(ts_, identity_, identity_, stage, this));
  // Simulation chooses the steps, for explicit and implicit ones alike.
  TSAdapt adapt = nullptr;
  check(TSGetAdapt(ts_, &adapt));
  check(TSAdaptSetType(adapt, TSADAPTNONE));
  check(TSSetMaxSteps(ts_, 1));
  check(TSSetExactFinalTime(ts_, TS_EXACTFINALTIME_STEPOVER));
  SNES snes = nullptr;
  check(TSGetSNES(ts_, &snes));
  check(SNESSetType(snes, SNESSHELL));
  check(SNESShellSetContext(snes, this));
  check(SNESShellSetSolve(snes, solve));
}

/// A stage's equation is  derivative = shift * (state - known) = rates.
void ImplicitStepper::Integrator::solve_stage(double time, Vec state, Vec derivative,
                                              double shift) {
  check(VecWAXPY(work_, -1 / shift, derivative, state));
  copy_from(work_, values_);
  const double load_time = std::min(now_->time + time, latest_);
  // The first guess is the polynomial through the stages so far, or through the last two steps.
  std::vector<double> guess(now_->temperature.size());
  for (const Stage& stage : stages_) {
    double lagrange = 1;
    for (const Stage& other : stages_)
      if (&other != &stage) lagrange *= (time - other.time) / (stage.time - other.time);
    for (std::size_t i = 0; i < guess.size(); ++i) guess[i] += lagrange * stage.temperature[i];
  }
  if (stages_.size() == 1) extrapolate(*before_, *now_, load_time, guess);
  newton_.solve(load_time, 1 / shift, values_, tolerance_, guess);
  stages_.push_back({time, std::move(guess)});
  const auto slopes = rates();
  for (std::size_t i = 0; i < values_.size(); ++i) values_[i] += slopes[i] / shift;
}

double ImplicitStepper::Integrator::step(const State& before, const State& now, State& next,
                                         double instant, double tolerance) {
  const double length = next.time - now.time;
  before_ = &before;
  now_ = &now;
  latest_ = next.time - instant;
  tolerance_ = tolerance;
  stages_ = {{0, now.temperature}};
  problem_.loads.begin_step(now.time, length);
  newton_.evaluate(now.time + instant, now.temperature);
  const auto start = joined(newton_.stored(), std::vector<double>(now.heat.size()));
  copy_to(state_, start);
  check(TSSetStepNumber(ts_, 0));
  check(TSSetTime(ts_, 0));
  check(TSSetTimeStep(ts_, length));
  guard_.finish(TSStep(ts_));

  // The method is stiffly accurate, so its last stage is the result.
  const Subdomain& subdomain = problem_.subdomain();
  next.temperature = std::move(stages_.back().temperature);
  next.range = problem_.range_of(next.temperature);
  next.flows = newton_.flows();
  next.heat.assign(values_.begin() + subdomain.owned(), values_.end());
  for (const int node : problem_.loads.dirichlet_nodes()) {
    const int term = problem_.loads.dirichlet_term(node);
    next.heat[term] += newton_.stored()[node] - values_[node];
    next.flows[term] += (newton_.stored()[node] - start[node]) / length - newton_.rate()[node];
  }
  subdomain.sum_in_place(next.flows);
  subdomain.sum_in_place(next.heat);
  for (std::size_t term = 0; term < now.heat.size(); ++term) next.heat[term] += now.heat[term];

  // The Jacobian turns the embedded method's error into kelvin, and filters its stiff part.
  check(TSEvaluateStep(ts_, 2, work_, nullptr));
  check(VecAXPY(work_, -1, state_));
  copy_from(work_, values_);
  const auto error = std::span(values_).first(subdomain.owned());
  newton_.solve_linearised(error, 1e-4);
  double largest = 0;
  for (const double value : error) largest = std::max(largest, std::abs(value));
  return subdomain.max(largest);
}

ImplicitStepper::ImplicitStepper(Problem& problem)
    : integrator_(std::make_unique<Integrator>(problem)) {}

ImplicitStepper::~ImplicitStepper() = default;

double ImplicitStepper::step(const State& before, const State& now, State& next, double instant,
                             double tolerance) {
  return integrator_->step(before, now, next, instant, tolerance);
}

}  // namespace fieldcast::fem::heat
