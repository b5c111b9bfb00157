#pragma once

#include <cmath>
#include <optional>

#include "core/settings.hpp"
#include "core/units.hpp"

namespace fieldcast::fem {

/// When an output of a transient is read: at its `time`, at the end, or `over_time`.
struct Timing {
  enum class Statistic { at_time, max, min, peak, rms };

  Timing() = default;
  /// `statistics` are the first few of "max", "min", "peak" and "rms".
  Timing(const Section& output, std::span<const Input> inputs,
         const std::vector<std::string>& statistics) {
    const auto instant = output.find("time");
    if (instant) time.emplace(measured(*instant, measures::time), inputs, "", non_negative);
    const auto over_time = output.find("over_time");
    if (!over_time) return;
    if (instant) throw InputError(over_time->place(), "stands beside 'time'. Keep one of the two.");
    statistic = static_cast<Statistic>(1 + choice_index(*over_time, statistics));
  }

  /// Throws InputError if that is after the end.
  [[nodiscard]] double instant(std::span<const double> inputs, double duration) const {
    const double value = time ? (*time)(inputs) : duration;
    if (value > duration)
      throw InputError(time->place(),
                       "is {:g} s, after the run ends at {:g} s. Raise model.duration.", value,
                       duration);
    return value;
  }

  Statistic statistic = Statistic::at_time;
  std::optional<Expression> time;
};

/// The measure by which a statistic ranks values: the largest one is its extreme.
[[nodiscard]] inline double size_for(Timing::Statistic statistic, double value) {
  return statistic == Timing::Statistic::max   ? value
         : statistic == Timing::Statistic::min ? -value
                                               : std::abs(value);
}

}  // namespace fieldcast::fem
