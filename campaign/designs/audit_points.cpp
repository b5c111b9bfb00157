#include "campaign/designs/audit_points.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/random.hpp"

namespace fieldcast::campaign {
namespace {

constexpr std::size_t fewest_audited_points = 8;
constexpr std::size_t most_audit_corners = 16;
constexpr std::size_t most_audit_gaps = 8;
/// Searches for gaps look at no more of a design's points than this.
constexpr std::size_t most_compared = 2000;

std::vector<Point> in_unit_cube(const Space& space, std::span<const Point> points) {
  std::vector<Point> units;
  units.reserve(points.size());
  for (const auto& point : points) units.push_back(space.to_unit(point));
  return units;
}

/// All of them, or 256 at random.
std::set<Point> box_corners(std::span<const Input> inputs) {
  constexpr std::size_t bits = 8;
  RandomStream random(0, "corners");
  std::set<Point> corners;
  for (std::size_t number = 0; number < 1 << bits; ++number) {
    Point corner;
    for (const auto& input : inputs) {
      const auto draw = inputs.size() <= bits ? number >> corner.size() : random.bits();
      corner.push_back(draw % 2 == 1 ? input.high : input.low);
    }
    corners.insert(std::move(corner));
  }
  return corners;
}

Point last_allowed(const Space& space, Point from, const Point& corner) {
  if (space.contains(corner)) return corner;
  const auto start = space.to_unit(from), end = space.to_unit(corner);
  auto unit = start;
  double reached = 0;
  for (int halvings = 1; halvings <= 12; ++halvings) {
    const double share = reached + std::ldexp(1.0, -halvings);
    for (std::size_t i = 0; i < unit.size(); ++i) unit[i] = std::lerp(start[i], end[i], share);
    if (auto point = space.from_unit(unit); space.contains(point)) {
      from = std::move(point);
      reached = share;
    }
  }
  return from;
}

std::size_t nearest_to(const Point& target, std::span<const Point> units) {
  const auto distance = [&](const Point& unit) { return squared_distance(unit, target); };
  return std::ranges::min_element(units, {}, distance) - units.begin();
}

/// The points of a design while its audit is being chosen.
class AuditChoice {
 public:
  AuditChoice(const Space& space, std::vector<Point>& points, std::size_t first)
      : space_(space), points_(points), first_(first) {}

  void take_breakpoints(std::span<const Breakpoint> breakpoints, std::size_t count) {
    for (const auto& breakpoint : breakpoints) {
      if (chosen.size() >= count) return;
      const auto there = std::ranges::find_if(
          points_, [&](const Point& point) { return moved_onto(breakpoint, point) == point; });
      if (there != points_.end()) {
        keep(there - points_.begin());
        continue;
      }
      // Towards the upper ends of the other inputs, where loads are seldom zero.
      const Point loaded(points_[0].size(), 0.75);
      move_cheapest([&](const Point& point) { return moved_onto(breakpoint, point); },
                    [&](const Point& unit) { return 0.1 * squared_distance(unit, loaded); });
    }
  }

  void take_corners(std::size_t count) {
    count += chosen.size();
    const auto corners = box_corners(space_.inputs);
    for (auto i = first_; i < points_.size(); ++i)
      if (corners.contains(points_[i])) keep(i);
    for (const auto& corner : far_corners(space_, points_, count - std::min(count, chosen.size())))
      move_cheapest([&](const Point&) { return corner; }, [](const Point&) { return 0.0; });
  }

  /// The point farthest from its nearest neighbour marks the widest gap.
  void take_gaps(std::size_t count) {
    const auto from = points_.size() - std::min(points_.size(), most_compared);
    const auto units = in_unit_cube(space_, std::span(points_).subspan(from));
    std::vector<std::pair<double, std::size_t>> gaps;
    for (auto i = std::max(from, first_); count > 0 && i < points_.size(); ++i) {
      double gap = INFINITY;
      for (const auto& other : units)
        if (&other != &units[i - from])
          gap = std::min(gap, squared_distance(other, units[i - from]));
      if (!chosen.contains(i)) gaps.emplace_back(-gap, i);
    }
    std::ranges::sort(gaps);
    for (std::size_t k = 0; k < std::min(count, gaps.size()); ++k) keep(gaps[k].second);
  }

  std::set<std::size_t> chosen;

 private:
  void keep(std::size_t index) {
    if (index >= first_) chosen.insert(index);
  }

  /// The shortest move disturbs the design the least.
  void move_cheapest(const std::function<Point(const Point&)>& moved,
                     const std::function<double(const Point&)>& penalty) {
    double least = INFINITY;
    std::size_t best = 0;
    for (auto i = first_; i < std::min(points_.size(), first_ + most_compared); ++i) {
      const auto target = moved(points_[i]);
      if (chosen.contains(i) || !space_.contains(target)) continue;
      const auto unit = space_.to_unit(target);
      const double cost = squared_distance(unit, space_.to_unit(points_[i])) + penalty(unit);
      if (cost < least && std::ranges::find(points_, target) == points_.end()) {
        least = cost;
        best = i;
      }
    }
    if (std::isinf(least)) return;
    points_[best] = moved(points_[best]);
    keep(best);
  }

  const Space& space_;
  std::vector<Point>& points_;
  std::size_t first_;
};

}  // namespace

std::vector<Point> far_corners(const Space& space, std::span<const Point> taken, std::size_t count,
                               const std::function<double(const Point&)>& worth) {
  struct Candidate {
    Point point, unit;
    double weight;
    double from_taken;
    double from_chosen;
  };
  if (count == 0 || taken.empty()) return {};
  const auto units = in_unit_cube(space, taken.first(std::min(taken.size(), most_compared)));
  std::set<Point> seen(taken.begin(), taken.end());
  std::vector<Candidate> candidates;
  for (const auto& corner : box_corners(space.inputs)) {
    const auto nearest = nearest_to(space.to_unit(corner), units);
    const auto point = last_allowed(space, taken[nearest], corner);
    if (!space.contains(point) || !seen.insert(point).second) continue;
    const auto unit = space.to_unit(point);
    candidates.push_back({point, unit, worth ? worth(point) : 1,
                          squared_distance(unit, units[nearest]),
                          static_cast<double>(unit.size())});
  }

  std::vector<Point> corners;
  while (corners.size() < count && !candidates.empty()) {
    const auto best = std::ranges::max_element(candidates, {}, [](const Candidate& each) {
      return each.weight * (each.from_taken + each.from_chosen);
    });
    const auto chosen = std::move(*best);
    candidates.erase(best);
    for (auto& each : candidates)
      each.from_chosen = std::min(each.from_chosen, squared_distance(each.unit, chosen.unit));
    corners.push_back(chosen.point);
  }
  return corners;
}

Point moved_onto(const Breakpoint& breakpoint, Point point) {
  for (std::size_t i = 0; i < point.size(); ++i)
    if (!std::isnan(breakpoint.point[i])) point[i] = breakpoint.point[i];
  return point;
}

std::vector<std::size_t> set_aside_for_audit(const Space& space,
                                             std::span<const Breakpoint> breakpoints,
                                             std::vector<Point>& points, std::size_t first) {
  if (points.size() < fewest_audited_points) return {};
  const auto count = points.size() - first, most = 2 * count / 5;
  const auto all_corners = box_corners(space.inputs).size();
  const auto corners =
      std::min({all_corners, most_audit_corners, all_corners <= count / 3 ? count : count / 4});
  AuditChoice choice(space, points, first);
  choice.take_breakpoints(breakpoints,
                          std::min<std::size_t>(std::max(count / 5, most - corners), 64));
  choice.take_corners(std::min(corners, most - choice.chosen.size()));
  choice.take_gaps(
      std::min({count / 12, most_audit_gaps, most - std::min(most, choice.chosen.size())}));
  return {choice.chosen.begin(), choice.chosen.end()};
}

std::vector<std::size_t> far_apart(const Space& space, std::span<const Point> points,
                                   std::span<const std::size_t> candidates, std::size_t count,
                                   std::vector<std::size_t> chosen) {
  std::vector<Point> units;
  for (const auto index : candidates) units.push_back(space.to_unit(points[index]));
  if (units.empty() || count == 0) return chosen;
  if (chosen.empty()) chosen.push_back(candidates[nearest_to(Point(units[0].size(), 0.5), units)]);
  std::vector<double> gaps(units.size(), INFINITY);
  for (std::size_t counted = 0; chosen.size() < count;) {
    for (; counted < chosen.size(); ++counted) {
      const auto unit = space.to_unit(points[chosen[counted]]);
      for (std::size_t i = 0; i < units.size(); ++i)
        gaps[i] = std::min(gaps[i], squared_distance(units[i], unit));
    }
    const auto widest = std::ranges::max_element(gaps);
    if (*widest == 0) break;
    chosen.push_back(candidates[widest - gaps.begin()]);
  }
  return chosen;
}

}  // namespace fieldcast::campaign
