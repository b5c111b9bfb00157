#pragma once

#include "fem/heat/euler.hpp"
#include "fem/heat/readings.hpp"
#include "fem/heat/scales.hpp"

namespace fieldcast::fem::heat {

/// What a gauge shows at one time, and between which values its converged reading lies.
struct Observation {
  double value = 0;
  Range converged;
  double scale = 0;  ///< The natural size of such a value, against which its error is judged.
  /// The cells at which a temperature is read, each with the error that it would leave if it were
  /// the only one. For a point, those that hold it. For an extreme, all that may.
  std::vector<std::pair<int, double>> cells;

  [[nodiscard]] double half_width() const {
    return std::max(converged.high - value, value - converged.low);
  }
};

/// Compares the solutions on a mesh and on its nested mesh. Its calls are collective.
class Comparison {
 public:
  /// The starts are as for Readings. `seen` holds the temperatures that the body is known to take.
  Comparison(std::span<const Gauge> gauges, const Problem& coarse, const Problem& fine,
             const StepSchedule& schedule, std::span<const double> coarse_start,
             std::span<const double> fine_start, Range seen);

  [[nodiscard]] const std::vector<double>& times() const { return coarse_readings_.times(); }

  /// Takes in the two solutions at one time, which must outlive the calls below. `prolonged` is the
  /// coarse one on the fine mesh, in that mesh's order.
  void take(const State& coarse, const EulerStepper::Level& fine,
            std::span<const double> prolonged);
  [[nodiscard]] Observation observe(std::size_t gauge) const;
  /// The fine solution less the coarse one, in the fine mesh's order.
  [[nodiscard]] const std::vector<double>& difference() const { return difference_; }
  /// How much that varies within each coarse cell: the part that arises there.
  [[nodiscard]] const std::vector<float>& roughness() const { return roughness_; }
  [[nodiscard]] const Scales& scales() const { return scales_; }

 private:
  void bracket_extreme(std::size_t gauge, double margin, Observation& observation) const;

  std::span<const Gauge> gauges_;
  const Problem& coarse_;
  const Problem& fine_;
  Readings coarse_readings_;
  Readings fine_readings_;
  std::vector<std::vector<int>> probe_cells_;
  std::vector<std::vector<bool>> searched_;  ///< The fine nodes among which each extreme lies.
  std::vector<double> held_;                 ///< 1 for the fine nodes that are.

  const State* coarse_state_ = nullptr;
  const EulerStepper::Level* fine_level_ = nullptr;
  Range seen_;
  Range bounds_;
  Scales scales_;
  std::vector<double> temperature_;  ///< The fine solution, in its mesh's order.
  std::vector<double> difference_;
  std::vector<float> spread_;  ///< Its root mean square in each coarse cell.
  std::vector<float> roughness_;
  double mean_difference_ = 0;  ///< Of its size, over the volume.
};

}  // namespace fieldcast::fem::heat
