#pragma once

#include <array>
#include <span>

#include "runtime/heat/network.hpp"

namespace fieldcast {

/// What a network's error is known to grow with. Lumps miss fine detail while heat is on the move
/// or temperatures are uneven, and a time step misses a share of what it changes. The first seven
/// are in kelvin, apart from `one`. An artifact has the weights of their squares in each variance.
struct ErrorSigns {
  enum Index {
    one,
    unevenness,  ///< Of the lumps' temperatures.
    departure,   ///< From the initial ones.
    stride,      ///< The greatest change in one step, as it fades.
    fast,        ///< The sum of all changes, as it fades quickly,
    middling,    ///< less quickly,
    slow,        ///< and slowly.
    size,        ///< Of a flow or an energy.
    age,         ///< Of an energy: the time over which it has been summed.
    count
  };
  using Weights = std::array<double, count>;

  [[nodiscard]] double variance(const Weights& weights) const;

  std::array<double, count> values{};
};

/// The part of a network's state that remembers its recent changes. It is empty in format 1.
class ChangeMemory {
 public:
  /// The shortest time after a jump of the inputs at which the error is measured, over the
  /// duration.
  static constexpr double soonest = 1.0 / 600;

  /// `duration` is that of the study's histories, or zero for no memory.
  explicit ChangeMemory(double duration) : duration_(duration) {}

  [[nodiscard]] std::size_t size() const { return duration_ > 0 ? fading_times.size() : 0; }

  /// Notes that a lump has changed by `largest` in `seconds`, and the step by `stride`.
  void add(double* memory, double seconds, double largest, double stride) const;
  /// The change that a step should aim at: `most`, or less while little is happening.
  [[nodiscard]] double aim(const double* memory, double most) const;
  /// The sd, in kelvin, that is due to changes too recent for any history to have measured.
  [[nodiscard]] double unmeasured(const double* memory) const;

  [[nodiscard]] ErrorSigns signs(const double* memory, const HeatNetwork& network,
                                 std::span<const double> temperatures) const;

  enum Slot { stride_slot, fast_slot, middling_slot, slow_slot, newest_slot };

 private:
  /// Over the duration.
  static constexpr std::array fading_times{1.0 / 3, 3 * soonest, 1.0 / 25, 1.0 / 3, soonest / 4};

  double duration_;
};

}  // namespace fieldcast
