#pragma once

#include <petscsnes.h>

#include "fem/heat/linear_solver.hpp"
#include "fem/heat/petsc_calls.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// Solves  stored(T) - weight * rate(time, T) = known  with PETSc's SNES, where rate is the load
/// less what is conducted away. A steady body stores nothing. Its calls are collective.
class NewtonSolver {
 public:
  /// A rough solve finds a few digits of the change from its guess, and no more.
  enum class Accuracy { full, rough };

  explicit NewtonSolver(Problem& problem, Accuracy accuracy = Accuracy::full);
  NewtonSolver(const NewtonSolver&) = delete;

  /// Sets stored(), rate() and flows().
  void evaluate(double time, std::span<const double> temperature, bool with_slopes = false);
  /// Improves `temperature` until it is within `tolerance`, and evaluates there. Throws WorkError
  /// if that fails.
  void solve(double time, double weight, std::span<const double> known, double tolerance,
             std::vector<double>& temperature);
  /// Solves with the last Jacobian: overwrites a residual at the owned nodes with the temperature
  /// update.
  void solve_linearised(std::span<double> heat, double tolerance);

  [[nodiscard]] const std::vector<double>& stored() const { return stored_; }
  [[nodiscard]] const std::vector<double>& rate() const { return rate_; }
  [[nodiscard]] const std::vector<double>& nodal_loads() const { return load_.nodal; }
  /// This rank's part of each term's heat flow, without the reactions at Dirichlet nodes.
  [[nodiscard]] const std::vector<double>& flows() const { return load_.flows; }

 private:
  /// One material's properties at the local nodes.
  struct Nodal {
    std::vector<double> conductivity, potential, capacity, enthalpy;
  };

  /// The state of one call of solve().
  struct Iteration {
    double time = 0;
    double weight = 0;
    std::span<const double> known;
    double tolerance = 0;
    std::vector<double>* temperature = nullptr;  ///< SNES's unknowns, followed by the ghosts.
    bool renew = false;                          ///< Whether the next update needs a new Jacobian.
    bool converged = false;
    double last_size = 0;  ///< The largest temperature change of the last update.
  };

  [[nodiscard]] LinearSolver make_solver() const;
  void make_snes();
  void update_jacobian(double weight);
  void find_residual(Vec residual);
  void move(std::span<const double> from, std::span<const double> change, double share,
            std::vector<double>& to) const;
  void apply_update(SNESLineSearch search);

  Problem& problem_;
  const Subdomain& subdomain_;
  bool transient_;
  bool rough_;
  bool linear_materials_;
  bool linear_;
  /// A transient can shorten its step instead of iterating for long, but that does not help with a
  /// thermostat's steep law.
  bool patient_;
  LinearSolver solver_;
  std::vector<Nodal> nodal_;
  std::vector<double> stored_;
  std::vector<double> rate_;
  LoadVector load_;
  std::vector<double> jacobian_;
  double jacobian_weight_ = 0;
  double contraction_ = 0;  ///< The ratio of the last two Newton updates.
  Iteration iteration_;
  CallbackGuard guard_;
  OwnedVec unknowns_;
  Owned<SNES, SNESDestroy> snes_;
};

}  // namespace fieldcast::fem::heat
