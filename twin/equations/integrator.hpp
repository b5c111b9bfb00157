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
  /// Null where a dense Jacobian serves as well. It lives as long as this.
  [[nodiscard]] virtual const Sparsity* sparsity() { return nullptr; }
  /// Hears of each point that a step reaches, and may update `guesses`.
  virtual void settle(double /*t*/, std::span<const double> /*y*/) {}

  /// Where iterations inside rates() begin: all that it depends on beside its arguments.
  std::vector<double> guesses;
};

/// Takes one step at a time, and gives the solution anywhere within the last. Where it is asked for
/// results has no effect on its steps.
class Integrator {
 public:
  virtual ~Integrator() = default;
  /// One that goes on exactly as this, with equal `rates`.
  [[nodiscard]] virtual std::unique_ptr<Integrator> copy(Rates& rates) const = 0;

  /// After a jump in the state or its rates. `is_new_mode` if what was learnt of them is void.
  virtual void restart(double t, std::span<const double> y, bool is_new_mode) = 0;
  /// Ends no later than `limit`. False if no step can be taken.
  [[nodiscard]] virtual bool step(double limit) = 0;
  virtual void interpolate(double t, std::span<double> y) const = 0;
  /// Whether it has found the equations stiff, or treats them so.
  [[nodiscard]] virtual bool is_implicit() const { return false; }

  double from = 0;  ///< The last step's ends.
  double to = 0;
  std::uint64_t evaluations = 0;  ///< Of the rates, to make steps.
};

/// A hundredth of the time in which the state would change by its own size, or by some multiple of
/// its tolerance if that is more. Infinite if it is at rest.
[[nodiscard]] double first_step_length(std::span<const double> y, std::span<const double> slopes,
                                       const Solver& solver);

/// "euler", "heun", "rk4" or "implicit_euler". Steps end on multiples of `solver.step`. With
/// `guard`, a step beyond the method's stability bound throws WorkError; `span` is then the time
/// over which a spurious growth of undamped motion is judged.
[[nodiscard]] std::unique_ptr<Integrator> make_fixed_step(Rates& rates, const Solver& solver,
                                                          double span, bool guard = true);
/// Dormand and Prince's explicit pair, which hands over to an implicit method while stability holds
/// it back.
[[nodiscard]] std::unique_ptr<Integrator> make_adaptive(Rates& rates, const Solver& solver);
/// CVODE's backward differences.
[[nodiscard]] std::unique_ptr<Integrator> make_stiff(Rates& rates, const Solver& solver);

/// The Jacobian's eigenvalues.
[[nodiscard]] std::vector<std::complex<double>> spectrum(Rates& rates, double t,
                                                         std::span<const double> y);
/// The longest stable step of an explicit method of that order, in a run as long as `span`.
[[nodiscard]] double step_limit(std::span<const std::complex<double>> eigenvalues, int order,
                                double span);

}  // namespace fieldcast::twin
