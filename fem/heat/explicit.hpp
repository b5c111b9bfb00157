#pragma once

#include "fem/heat/problem.hpp"
#include "fem/kernels/diffusion.hpp"

namespace fieldcast::fem::heat {

/// Whether the kernels can take this body: one material, on linear cells.
[[nodiscard]] bool allows_explicit_steps(const Description& description, const Body& body);

/// `loads` are those of the points that will step on it, which hold the same nodes.
[[nodiscard]] kernels::Grid grid_of(const Body& body, const std::vector<const Loads*>& loads);

/// One point's side of a stabilised explicit step. The kernels do the conduction; the loads go to
/// them as straight lines in time, found from extrapolated temperatures.
class ExplicitStepper {
 public:
  explicit ExplicitStepper(Problem& problem);

  /// Gives a state the enthalpies of its temperatures.
  void add_enthalpy(State& state) const;

  /// The work for the kernels, which writes to `next`; or nothing if implicit steps would be
  /// cheaper at this length. Loads are taken `instant` inside the step.
  [[nodiscard]] std::optional<kernels::Step> begin(const State& before, const State& now,
                                                   State& next, double instant);
  /// Completes `next`, and returns the root mean square of the errors estimated for the nodes.
  double end(const State& now, State& next, double instant);

 private:
  /// The steepest rises with enthalpy.
  struct Slopes {
    double potential = 0;
    double temperature = 0;
  };

  void tabulate(const Range& range);
  [[nodiscard]] Slopes steepest(const Range& range) const;
  [[nodiscard]] bool loads_are_stiff(double length, double stiffness) const;
  void bend_loads(const State& before, const State& now, double length);
  void settle_held(const State& now, State& next);

  Problem& problem_;
  const Zone& zone_;
  const MaterialCurves& curves_;
  double fastest_decay_ = 0;  ///< A bound on the eigenvalues of K / V.
  double volume_ = 0;
  std::vector<double> inverse_volumes_;
  std::vector<std::pair<int, int>> slope_entries_;

  Range window_;  ///< The temperatures that the table covers.
  kernels::EnthalpyTable table_;
  Slopes slopes_;
  Load first_, last_, actual_;
  std::vector<double> predicted_;
  std::vector<double> defect_;
  double other_defects_ = 0;
  std::optional<double> last_start_;  ///< The time at which the kernels' last step began.
  std::vector<double> held_end_;
  std::vector<std::array<double, 3>> held_potentials_;
};

}  // namespace fieldcast::fem::heat
