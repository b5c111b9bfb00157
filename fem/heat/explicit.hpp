#pragma once

#include "fem/heat/problem.hpp"
#include "fem/kernels/diffusion.hpp"

namespace fieldcast::fem::heat {

/// Whether the explicit kernels apply: a transient with one material, on linear cells.
[[nodiscard]] bool allows_explicit_steps(const Description& description, const MeshedBody& body);

/// `loads` belong to the design points that will share the grid. They must have the same Dirichlet
/// nodes.
[[nodiscard]] kernels::Grid grid_of(const MeshedBody& body, const std::vector<const Loads*>& loads);

/// Prepares and completes one design point's stabilised explicit steps. The kernels integrate
/// conduction, with loads that are linear in time and evaluated at extrapolated temperatures.
class ExplicitStepper {
 public:
  explicit ExplicitStepper(Problem& problem);

  /// Computes a state's enthalpies from its temperatures.
  void add_enthalpy(State& state) const;

  /// The work for the kernels, which writes to `next`; or nothing if implicit steps would be
  /// cheaper at this length. Loads are taken `instant` inside the step.
  [[nodiscard]] std::optional<kernels::Step> begin(const State& before, const State& now,
                                                   State& next, double instant);
  /// Completes `next`, and returns the root mean square of the errors estimated for the nodes.
  double end(const State& now, State& next, double instant);

 private:
  /// The largest derivatives with respect to enthalpy.
  struct Slopes {
    double potential = 0;
    double temperature = 0;
  };

  void tabulate(const Range& range);
  [[nodiscard]] Slopes steepest(const Range& range) const;
  [[nodiscard]] bool loads_are_stiff(double length, double stiffness) const;
  void bend_loads(const State& before, const State& now, double length);
  void add_reactions(const State& now, State& next);

  Problem& problem_;
  const MaterialBlock& block_;
  const MaterialCurves& curves_;
  double fastest_decay_ = 0;  ///< A bound on the eigenvalues of K / V.
  double volume_ = 0;
  std::vector<double> inverse_volumes_;
  NodePairs slope_entries_;

  Range window_;  ///< The temperatures that the table covers.
  kernels::EnthalpyTable table_;
  Slopes slopes_;
  LoadVector first_, last_, actual_;
  std::vector<double> predicted_;
  std::vector<double> defect_;
  double other_defects_ = 0;
  std::optional<double> last_start_;  ///< The time at which the kernels' last step began.
  std::vector<double> dirichlet_end_;
  std::vector<std::array<double, 3>> dirichlet_potentials_;
};

}  // namespace fieldcast::fem::heat
