#pragma once

#include "fem/heat/curve.hpp"
#include "fem/heat/loads.hpp"

namespace fieldcast::fem::heat {

/// A material's properties at the origin of its MaterialBlock.
struct MaterialCurves {
  Curve conductivity;
  Curve capacity;  ///< Per unit volume.

  [[nodiscard]] bool linear() const { return conductivity.constant() && capacity.constant(); }
};

/// The body at one time. The same on every rank, apart from the nodal arrays.
struct State {
  double time = 0;
  std::vector<double> temperature;  ///< At the local nodes.
  std::vector<double> enthalpy;     ///< At the owned nodes. Only explicit steps use it.
  Range range;                      ///< The lowest and highest temperature.
  std::vector<double> flows;        ///< Into the body, for each of Description::terms.
  std::vector<double> heat;         ///< The time integrals of `flows`.
};

/// One design point: a body, its materials and its loads. Its calls are collective.
class Problem {
 public:
  Problem(const Description& description, std::vector<double> point,
          std::shared_ptr<const MeshedBody> meshed,
          std::vector<std::shared_ptr<const MaterialCurves>> properties);
  Problem(const Problem&) = delete;

  [[nodiscard]] const Subdomain& subdomain() const { return body->subdomain; }
  /// The initial field at the local nodes, or `guess` if the study gives none.
  [[nodiscard]] std::vector<double> initial_temperatures(double guess) const;
  /// The temperatures that the maximum principle allows so far. A sharp front makes nodes overshoot
  /// them.
  [[nodiscard]] Range bounds() const;
  [[nodiscard]] Range range_of(std::span<const double> temperature) const;
  /// The heat that each owned node has gained between two fields.
  [[nodiscard]] std::vector<double> gains(std::span<const double> from,
                                          std::span<const double> to) const;
  /// The temperatures at which a material's properties are known.
  [[nodiscard]] Range known_range(std::size_t material) const;
  /// Throws WorkError if a material is outside the temperatures at which it is known.
  void require_valid(const State& state) const;

  const Description& description;
  const std::vector<double> inputs;
  const std::shared_ptr<const MeshedBody> body;
  const std::vector<std::shared_ptr<const MaterialCurves>> curves;
  Loads loads;
};

/// Extrapolates the temperatures of two states linearly to `time`.
void extrapolate(const State& before, const State& now, double time, std::vector<double>& values);

}  // namespace fieldcast::fem::heat
