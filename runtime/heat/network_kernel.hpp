#pragma once

#include <vector>

#include "runtime/heat/network.hpp"
#include "runtime/parallel/lanes.hpp"

namespace fieldcast {

/// Takes time steps of a HeatNetwork. Each step linearises the network and applies the first-order
/// Runge-Kutta-Legendre method, whose stable step grows with the square of its stages. A stage is
/// one small matrix product, and enthalpy is conserved however sharp the heat capacity.
///
/// The arithmetic is in single precision, on differences from the caller's enthalpies. Aggregates
/// fill the vector lanes.
class NetworkKernel {
 public:
  static constexpr int most_stages = 100;

  /// The change of enthalpy over a step, in kelvin.
  struct Change {
    double typical = 0;  ///< Root mean square.
    double largest = 0;
    int stages = 0;
  };

  explicit NetworkKernel(const HeatNetwork& network);

  /// Copies the network's arrays that its update changed.
  void refresh(const HeatNetwork& network, HeatNetwork::Changes changes);

  /// Starts from these enthalpies, aggregate by aggregate and plane by plane.
  void begin(const double* enthalpies);
  /// Adds the enthalpy gained in the steps accepted since begin().
  void end(double* enthalpies) const;

  /// Prepares for a step from the present enthalpies, and gives the longest that is stable.
  double linearise(const HeatNetwork& network);
  /// `powers` holds the watts for each metre from each line of coils, plane by plane.
  Change attempt(const HeatNetwork& network, double seconds, const double* powers);
  /// Returns whether every aggregate is still within its limits.
  bool accept();

  /// The temperatures of one plane's aggregates, as of linearise().
  [[nodiscard]] const float* temperatures(std::size_t plane) const {
    return &temperatures_[plane * width_];
  }

 private:
  using Floats = std::vector<float, LaneAllocator<float>>;

  void refresh_body(const HeatNetwork& network);
  void look_up(const HeatNetwork& network);
  void induce(const HeatNetwork& network, const double* powers);
  /// Calls visit(at, rate) for each vector of aggregates, with the rate that `potentials_` conduct.
  template <typename Visit>
  void conduct(const Visit& visit);

  std::size_t aggregates_, planes_, materials_;
  std::size_t width_;  ///< The number of aggregates, padded to whole SIMD vectors.

  // These have values for each aggregate, and the rates are divided by its capacity.
  Floats conduction_, decay_, inverse_capacities_, surface_weights_, shares_, tables_, lowest_,
      highest_;
  std::vector<int> table_starts_;
  Floats axial_;  ///< For each plane, the couplings to those behind and ahead.

  // These have a value for each aggregate of each plane.
  Floats loads_, base_, gained_, temperatures_, warming_, cooling_, resting_rate_, rate_;
  Floats change_, older_change_, conducted_;
  Floats potentials_, diffusivities_;  ///< These repeat for each material.
  double stiffness_ = 0;
};

}  // namespace fieldcast
