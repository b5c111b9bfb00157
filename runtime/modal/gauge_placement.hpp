#pragma once

#include <functional>

#include "runtime/modal/modal_fields.hpp"
#include "runtime/modal/virtual_sensor.hpp"

namespace fieldcast {

struct PlacementOptions {
  std::size_t count = 1;
  bool strain = true;  ///< Whether the gauges read strain along the surface, or else displacement.
  double noise = 0;    ///< A reading's standard deviation. Zero means usual_gauge_noise.
  std::vector<MeasuredOutput> fitted;  ///< The gauges that are there already.
  /// Whether a gauge can be put at a position.
  std::function<bool(const std::array<double, 3>&)> allowed = [](const auto&) { return true; };
};

struct PlacedGauge {
  std::array<double, 3> position{};
  std::array<double, 3> direction{};
  /// The expected error of the stress field with this gauge and those before it, as a share of the
  /// field's spread without any gauge.
  double remaining_error = 0;
};

struct Placement {
  std::vector<PlacedGauge> gauges;  ///< Fewer than asked for if there are no more places.
  double noise = 0;
};

/// Places gauges to minimise the mean-square error of the inferred von Mises stress, by greedy
/// selection followed by exchanges.
[[nodiscard]] Placement place_gauges(const ModalSystem& system, const ModalFields& fields,
                                     const PlacementOptions& options);

}  // namespace fieldcast
