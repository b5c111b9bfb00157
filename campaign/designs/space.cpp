#include "campaign/designs/space.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "surrogate/sobol_sequence.hpp"

namespace fieldcast::campaign {

double squared_distance(const Point& a, const Point& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

bool Space::contains(const Point& point) const {
  if (except != nullptr && except->contains(point)) return false;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (!(point[i] >= inputs[i].low && point[i] <= inputs[i].high)) return false;
  return std::all_of(constraints.begin(), constraints.end(),
                     [&](const Constraint& constraint) { return constraint.holds(point.data()); });
}

Point Space::from_unit(std::span<const double> unit) const {
  Point point(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) point[i] = inputs[i].at(unit[i]);
  return point;
}

Point Space::to_unit(const Point& point) const {
  Point unit(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& input = inputs[i];
    unit[i] = input.low == input.high ? 0.5
              : input.logarithmic
                  ? std::log(point[i] / input.low) / std::log(input.high / input.low)
                  : (point[i] - input.low) / (input.high - input.low);
  }
  return unit;
}

std::vector<Point> Space::sample(std::size_t count, std::uint64_t seed,
                                 std::span<const Point> taken) const {
  const auto width = inputs.size();
  const auto most_draws = std::max(2 * (count + taken.size()), (std::size_t{1} << 22) / width);
  std::set<Point> seen(taken.begin(), taken.end());
  std::vector<Point> points;
  for (std::size_t drawn = 0; points.size() < count && drawn < most_draws;) {
    const auto draws = std::min(std::max(count, 4 * drawn), most_draws);
    const auto units = sobol_points(draws, width, seed);
    for (; drawn < draws && points.size() < count; ++drawn) {
      auto point = from_unit({&units[drawn * width], width});
      if (contains(point) && seen.insert(point).second) points.push_back(std::move(point));
    }
  }
  return points;
}

void Space::fill(std::vector<Point>& points, std::size_t count, std::uint64_t seed) const {
  if (points.size() >= count) return;
  // The search is quadratic, and a large design has little to gain from it.
  constexpr std::size_t most_searched = 4000;
  auto candidates =
      sample(count > most_searched ? count - points.size() : 10 * count, seed, points);
  if (points.size() + candidates.size() <= count) {
    points.insert(points.end(), candidates.begin(), candidates.end());
    return;
  }
  std::vector<Point> units;
  units.reserve(candidates.size());
  for (const auto& candidate : candidates) units.push_back(to_unit(candidate));
  std::vector<double> gaps(candidates.size(), INFINITY);
  for (std::size_t counted = 0; points.size() < count;) {
    for (; counted < points.size(); ++counted) {
      const auto unit = to_unit(points[counted]);
      for (std::size_t i = 0; i < units.size(); ++i)
        gaps[i] = std::min(gaps[i], squared_distance(units[i], unit));
    }
    points.push_back(candidates[std::max_element(gaps.begin(), gaps.end()) - gaps.begin()]);
  }
}

}  // namespace fieldcast::campaign
