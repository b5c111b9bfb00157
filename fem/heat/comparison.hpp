#pragma once

#include "fem/heat/euler.hpp"
#include "fem/heat/readings.hpp"
#include "fem/heat/scales.hpp"

namespace fieldcast::fem::heat {

/// A monitor's value at one time, and an interval that holds its mesh-converged value.
struct Observation {
  double value = 0;
  Range converged;
  double scale = 0;  ///< The natural size of such a value, against which its error is judged.
  /// The cells that decide a temperature, each with its own error: those that contain a probe, or
  /// those in which an extreme may lie.
  std::vector<std::pair<int, double>> cells;

  [[nodiscard]] double half_width() const {
    return std::max(converged.high - value, value - converged.low);
  }
};

/// Compares the solutions on a mesh and on its nested mesh. Its calls are collective.
class Comparison {
 public:
  /// The two starts are the initial temperature fields. `seen` is the range of temperatures known
  /// to occur.
  Comparison(std::span<const Monitor> monitors, const Problem& coarse, const Problem& fine,
             const StepSchedule& schedule, std::span<const double> coarse_start,
             std::span<const double> fine_start, Range seen);

  [[nodiscard]] const std::vector<double>& times() const { return coarse_readings_.times(); }

  /// Takes in the two solutions at one time, which must outlive the calls below. `prolonged` is the
  /// coarse one on the fine mesh, in that mesh's order.
  void take(const State& coarse, const EulerStepper::Solution& fine,
            std::span<const double> prolonged);
  [[nodiscard]] Observation observe(std::size_t monitor) const;
  /// The fine solution less the coarse one, in the fine mesh's order.
  [[nodiscard]] const std::vector<double>& difference() const { return difference_; }
  /// The standard deviation of difference() in each coarse cell, which measures the locally
  /// generated error.
  [[nodiscard]] const std::vector<float>& roughness() const { return roughness_; }
  [[nodiscard]] const Scales& scales() const { return scales_; }

 private:
  void bracket_extreme(std::size_t monitor, double margin, Observation& observation) const;

  std::span<const Monitor> monitors_;
  const Problem& coarse_;
  const Problem& fine_;
  Readings coarse_readings_;
  Readings fine_readings_;
  std::vector<std::vector<int>> probe_cells_;
  std::vector<std::vector<bool>> searched_;  ///< The fine nodes among which each extreme lies.
  std::vector<double> is_dirichlet_;         ///< 1 at the fine mesh's Dirichlet nodes.

  const State* coarse_state_ = nullptr;
  const EulerStepper::Solution* fine_level_ = nullptr;
  Range seen_;
  Range bounds_;
  Scales scales_;
  std::vector<double> temperature_;  ///< The fine solution, in its mesh's order.
  std::vector<double> difference_;
  std::vector<float> spread_;  ///< The RMS of the difference in each coarse cell.
  std::vector<float> roughness_;
  double mean_difference_ = 0;  ///< The volume average of |difference|.
};

}  // namespace fieldcast::fem::heat
