#pragma once

#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "twin/equations/sparsity.hpp"
#include "twin/simulator.hpp"

namespace fieldcast::twin {

/// The right side of y' = f(t, y).
class Rates {
 public:
  virtual ~Rates() = default;
  /// Gives NaN where it has no answer.
  virtual void rates(double t, std::span<const double> y, std::span<double> slopes) = 0;
  [[nodiscard]] virtual bool depends_on_time() const { return true; }
  /// The Jacobian's sparsity pattern, owned by this object. Null if a dense Jacobian is as fast.
  [[nodiscard]] virtual const Sparsity* sparsity() { return nullptr; }
  /// Called after each accepted step. It may update `guesses`.
  virtual void settle(double /*t*/, std::span<const double> /*y*/) {}

  /// The initial guesses of the iterations inside rates(), which are its only hidden state.
  std::vector<double> guesses;
};

/// A time integrator with dense output over its last step. Output times do not affect its steps.
class Integrator {
 public:
  virtual ~Integrator() = default;
  /// A copy that continues identically, given equal `rates`.
  [[nodiscard]] virtual std::unique_ptr<Integrator> copy(Rates& rates) const = 0;

  /// Restarts after a discontinuity. `is_new_mode` also discards the step size and the stiffness
  /// estimate.
  virtual void restart(double t, std::span<const double> y, bool is_new_mode) = 0;
  /// Takes one step that ends no later than `limit`. False if no step can be taken.
  [[nodiscard]] virtual bool step(double limit) = 0;
  virtual void interpolate(double t, std::span<double> y) const = 0;
  /// Whether it has found the equations stiff, or treats them so.
  [[nodiscard]] virtual bool is_implicit() const { return false; }

  double from = 0;  ///< The last step's ends.
  double to = 0;
  std::uint64_t evaluations = 0;  ///< The number of right-hand side evaluations.
};

/// The initial step size: 1% of the time in which the state would change by its own magnitude, or
/// by a multiple of its tolerance if that is larger. Infinite if the state is at rest.
[[nodiscard]] double first_step_length(std::span<const double> y, std::span<const double> slopes,
                                       const Solver& solver);

/// "euler", "heun", "rk4" or "implicit_euler". Steps end on multiples of `solver.step`. With
/// `guard`, a step beyond the method's stability bound throws WorkError; `span` is then the time
/// over which a spurious growth of undamped motion is judged.
[[nodiscard]] std::unique_ptr<Integrator> make_fixed_step(Rates& rates, const Solver& solver,
                                                          double span, bool guard = true);
/// The Dormand-Prince 5(4) method, which switches to an implicit method while the problem is stiff.
[[nodiscard]] std::unique_ptr<Integrator> make_adaptive(Rates& rates, const Solver& solver);
/// CVODE's backward differentiation formulas (BDF).
[[nodiscard]] std::unique_ptr<Integrator> make_stiff(Rates& rates, const Solver& solver);

/// The Jacobian's eigenvalues.
[[nodiscard]] std::vector<std::complex<double>> spectrum(Rates& rates, double t,
                                                         std::span<const double> y);
/// The longest stable step of an explicit method of that order, in a run as long as `span`.
[[nodiscard]] double step_limit(std::span<const std::complex<double>> eigenvalues, int order,
                                double span);

}  // namespace fieldcast::twin
