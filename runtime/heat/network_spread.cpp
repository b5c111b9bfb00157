#include "runtime/heat/network_spread.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast {

double ErrorIndicators::variance(const Weights& weights) const {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += weights[i] * values[i] * values[i];
  return sum;
}

void ChangeMemory::add(double* memory, double seconds, double largest, double stride) const {
  const double lapse = size() > 0 ? seconds / duration_ : 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const double kept = fading_times[i] / (fading_times[i] + lapse);
    memory[i] =
        i == stride_slot ? std::max(kept * memory[i], stride) : kept * (memory[i] + largest);
  }
}

double ChangeMemory::aim(const double* memory, double most) const {
  return size() > 0 ? std::clamp(0.1 * memory[slow_slot], most / 8, most) : most;
}

// Beside a jump of a fixed temperature, the aggregates' shapes overshoot by up to half of it.
double ChangeMemory::unmeasured(const double* memory) const {
  return size() > 0 ? 0.2 * memory[newest_slot] : 0;
}

ErrorIndicators ChangeMemory::indicators(const double* memory, const HeatNetwork& network,
                                         std::span<const double> temperatures) const {
  if (size() == 0) return {};
  double sum = 0, squares = 0, departures = 0;
  for (std::size_t i = 0; i < temperatures.size(); ++i) {
    const double above = temperatures[i] - temperatures[0],
                 moved = temperatures[i] - network.start[i];
    sum += above;
    squares += above * above;
    departures += moved * moved;
  }
  const auto count = static_cast<double>(temperatures.size());
  return {{1, std::sqrt(std::max(0.0, squares - sum * sum / count) / count),
           std::sqrt(departures / count), memory[stride_slot], memory[fast_slot],
           memory[middling_slot], memory[slow_slot]}};
}

}  // namespace fieldcast
