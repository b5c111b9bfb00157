#pragma once

#include <array>
#include <span>

#include "runtime/heat/network.hpp"

namespace fieldcast {

/// The quantities that a network's error grows with. Aggregates miss fine detail during transients
/// and in steep gradients, and a time step's error is in proportion to its change. The first seven
/// are in kelvin, apart from `one`. A variance is a weighted sum of their squares.
struct ErrorIndicators {
  enum Index {
    one,
    unevenness,  ///< The standard deviation of the aggregates' temperatures.
    departure,   ///< Their root-mean-square change since time zero.
    stride,      ///< The greatest change in one step, with exponential forgetting.
    fast,        ///< The sum of all changes, with a short time constant.
    middling,    ///< That sum with a medium time constant.
    slow,        ///< That sum with a long time constant.
    size,        ///< The value of a flow or an energy.
    age,         ///< The time over which an energy has been integrated.
    count
  };
  using Weights = std::array<double, count>;

  [[nodiscard]] double variance(const Weights& weights) const;

  std::array<double, count> values{};
};

/// The part of a network's state that remembers its recent changes. It is empty in format 1.
class ChangeMemory {
 public:
  /// The shortest time after a jump of the inputs at which the error is measured, as a fraction of
  /// the duration.
  static constexpr double soonest = 1.0 / 600;

  /// `duration` is that of the study's histories, or zero for no memory.
  explicit ChangeMemory(double duration) : duration_(duration) {}

  [[nodiscard]] std::size_t size() const { return duration_ > 0 ? fading_times.size() : 0; }

  /// Records a step of `seconds` with that `largest` change of an aggregate, and typical `stride`.
  void add(double* memory, double seconds, double largest, double stride) const;
  /// The change that a step should aim at: `most`, or less while little is happening.
  [[nodiscard]] double aim(const double* memory, double most) const;
  /// The sd, in kelvin, that is due to changes too recent for any history to have measured.
  [[nodiscard]] double unmeasured(const double* memory) const;

  [[nodiscard]] ErrorIndicators indicators(const double* memory, const HeatNetwork& network,
                                           std::span<const double> temperatures) const;

  enum Slot { stride_slot, fast_slot, middling_slot, slow_slot, newest_slot };

 private:
  /// The time constant of each slot, as a fraction of the duration.
  static constexpr std::array fading_times{1.0 / 3, 3 * soonest, 1.0 / 25, 1.0 / 3, soonest / 4};

  double duration_;
};

}  // namespace fieldcast
