#include "fatigue/rainflow.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::fatigue {
namespace {

/// The first value, each peak and valley, and the last value.
std::vector<double> reversals(std::span<const double> history) {
  std::vector<double> turns;
  for (const double value : history) {
    if (!turns.empty() && value == turns.back()) continue;
    if (turns.size() > 1 && (value > turns.back()) == (turns.back() > turns.end()[-2]))
      turns.back() = value;
    else
      turns.push_back(value);
  }
  return turns;
}

}  // namespace

std::vector<Cycle> rainflow(std::span<const double> history) {
  std::vector<Cycle> cycles;
  std::vector<double> open;
  for (const double turn : reversals(history)) {
    while (open.size() > 1 &&
           std::abs(turn - open.back()) >= std::abs(open.back() - open.end()[-2])) {
      const bool from_start = open.size() == 2;
      cycles.push_back({std::abs(open.end()[-2] - open.back()), from_start ? 0.5 : 1});
      open.erase(open.end() - 2, open.end() - (from_start ? 1 : 0));
    }
    open.push_back(turn);
  }
  for (std::size_t i = 1; i < open.size(); ++i)
    cycles.push_back({std::abs(open[i - 1] - open[i]), 0.5});
  return cycles;
}

std::vector<Cycle> periodic_rainflow(std::span<const double> period) {
  if (period.empty()) return {};
  const auto highest = std::max_element(period.begin(), period.end());
  std::vector<double> closed(highest, period.end());
  closed.insert(closed.end(), period.begin(), highest + 1);
  return rainflow(closed);
}

double miner_sum(std::span<const Cycle> cycles, const fem::SnCurve& curve, double factor) {
  double sum = 0;
  for (const auto& cycle : cycles) sum += cycle.count / curve.life(factor * cycle.range);
  return sum;
}

double equivalent_range(std::span<const Cycle> cycles, double slope, double count) {
  double greatest = 0;
  for (const auto& cycle : cycles) greatest = std::max(greatest, cycle.range);
  double sum = 0;
  for (const auto& cycle : cycles) sum += cycle.count * std::pow(cycle.range / greatest, slope);
  return greatest * std::pow(sum / count, 1 / slope);
}

}  // namespace fieldcast::fatigue
