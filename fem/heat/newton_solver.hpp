#pragma once

#include "fem/heat/linear_solver.hpp"
#include "fem/heat/problem.hpp"

namespace fieldcast::fem::heat {

/// Solves  stored(T) - weight * rate(time, T) = known  by Newton's method, where rate is the load
/// less what is conducted away. A steady body stores nothing. Its calls are collective.
class NewtonSolver {
 public:
  /// A rough solve finds a few digits of the change from its guess, and no more.
  enum class Accuracy { full, rough };

  explicit NewtonSolver(Problem& problem, Accuracy accuracy = Accuracy::full);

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

  [[nodiscard]] LinearSolver make_solver() const;
  void update_jacobian(double weight);
  /// Returns the norm of `residual`.
  double find_residual(double weight, std::span<const double> known,
                       std::vector<double>& residual) const;
  void move(std::span<const double> from, std::span<const double> change, double share,
            std::vector<double>& to) const;

  Problem& problem_;
  const Subdomain& subdomain_;
  bool transient_;
  bool rough_;
  bool linear_materials_;
  bool has_thermostat_;  ///< Whether a load jumps with temperature.
  LinearSolver solver_;
  std::vector<Nodal> nodal_;
  std::vector<double> stored_;
  std::vector<double> rate_;
  LoadVector load_;
  std::vector<double> jacobian_;
  double jacobian_weight_ = 0;
  double contraction_ = 0;  ///< The ratio of the last two Newton updates.
};

}  // namespace fieldcast::fem::heat
