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
  /// Turns heat at the owned nodes into the change of temperature that it would cause in the
  /// equations last solved.
  void respond(std::span<double> heat, double tolerance);

  [[nodiscard]] const std::vector<double>& stored() const { return stored_; }
  [[nodiscard]] const std::vector<double>& rate() const { return rate_; }
  [[nodiscard]] const std::vector<double>& nodal_loads() const { return load_.nodal; }
  /// This rank's part, without what passes through held nodes.
  [[nodiscard]] const std::vector<double>& flows() const { return load_.flows; }

 private:
  /// Of one material at the local nodes.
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
  LinearSolver solver_;
  std::vector<Nodal> nodal_;
  std::vector<double> stored_;
  std::vector<double> rate_;
  Load load_;
  std::vector<double> jacobian_;
  double jacobian_weight_ = 0;
  double contraction_ = 0;  ///< Of Newton's last change, over the one before.
};

}  // namespace fieldcast::fem::heat
