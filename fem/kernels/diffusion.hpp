#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace fieldcast::kernels {

/// How many values one vector instruction takes, and how many design points advance together.
inline constexpr int lane_count = 8;

/// The nodes of one rank. It owns the first `volumes.size()`; the rest are ghosts.
struct Grid {
  int node_count = 0;
  std::span<const double> volumes;
  /// The conduction matrix K, in compressed rows.
  std::span<const int> starts;
  std::span<const int> columns;
  std::span<const double> values;
  /// The Dirichlet nodes, ascending.
  std::span<const int> held;
  /// Updates the ghosts in a nodal array. Empty on one rank.
  std::function<void(double*)> share;
  /// Whether each owned node may carry a load. If this is empty, all may.
  std::vector<bool> loaded;
};

/// A material's potential and temperature at equal steps of enthalpy, extrapolated linearly beyond
/// the ends.
struct EnthalpyTable {
  static constexpr int pieces = 4096;

  double low = 0;
  double step = 1;
  std::vector<double> potential = std::vector<double>(pieces + 1);
  std::vector<double> temperature = std::vector<double>(pieces + 1);
};

/// One time step of one design point; a null `table` marks an idle point. The arrays have a value
/// for each owned node.
struct Step {
  double length = 0;
  int stages = 2;
  const EnthalpyTable* table = nullptr;
  const double* enthalpy = nullptr;
  const double* first_load = nullptr;  ///< The load varies linearly from this to `last_load`.
  const double* last_load = nullptr;
  /// For each Dirichlet node, its potential at the start, the middle and the end of the step.
  std::span<const std::array<double, 3>> held;

  /// At a Dirichlet node this is the unconstrained enthalpy, from which the reaction follows.
  double* next_enthalpy = nullptr;
  double* next_temperature = nullptr;
  double* defect = nullptr;  ///< An estimate of the step's error in enthalpy.

  // The kernels may keep the enthalpies and defects in memory of their own, such as a GPU's.

  enum class Start { given, last_start, last_end };
  /// Whether this step repeats the point's last step or follows it. Unless this is `given`,
  /// `enthalpy` must be as that step left it, except at the Dirichlet nodes.
  Start start = Start::given;
  /// If this is false, `next_enthalpy` may be written at the Dirichlet nodes alone.
  bool wants_enthalpy = true;
  /// The kernels may skip `defect` at nodes that are neither constrained nor loaded. They then
  /// write the sum of the squares of those defects here.
  double* other_defects = nullptr;
};

/// An error in the rate at a step's end adds this times the step's length times that error to the
/// defect.
inline constexpr double defect_weight = 0.4;

/// The fewest stages that keep a step stable, given its length times the fastest rate of decay.
[[nodiscard]] int stages_for(double stiffness);

/// Whether the rows of the matrix repeat enough for one design point to fill the vector lanes.
[[nodiscard]] bool fills_lanes_alone(const Grid& grid);

/// Integrates V dH/dt = load - K u(H) with the second-order Runge-Kutta-Legendre method, which is
/// explicit and yet stable over steps that grow with the square of its stages.
class Diffusion {
 public:
  /// `together` is for up to `lane_count` points at once, on one rank; otherwise it takes one.
  Diffusion(const Grid& grid, bool together);
  ~Diffusion();

  /// Each point has its own length of step and count of stages, and is not affected by the others.
  /// A point keeps its place in `steps` from one call to the next.
  void advance(std::span<const Step> steps);

 private:
  class Device;
  std::unique_ptr<Device> device_;
};

}  // namespace fieldcast::kernels
