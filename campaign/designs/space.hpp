#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/inputs.hpp"
#include "runtime/validity/constraint.hpp"

namespace fieldcast::campaign {

using Point = std::vector<double>;

/// Where a design's points may lie: the inputs' ranges, less what the constraints rule out.
struct Space {
  std::span<const Input> inputs;
  std::span<const Constraint> constraints;
  const Space* except = nullptr;  ///< A subregion to exclude.

  [[nodiscard]] bool contains(const Point& point) const;

  /// Map between the inputs' own units and the unit cube.
  [[nodiscard]] Point from_unit(std::span<const double> unit) const;
  [[nodiscard]] Point to_unit(const Point& point) const;

  /// The first `count` distinct points of a Sobol sequence that lie in the space and are not in
  /// `taken`. Fewer if feasible points are too rare, or if integer inputs allow no more.
  [[nodiscard]] std::vector<Point> sample(std::size_t count, std::uint64_t seed,
                                          std::span<const Point> taken = {}) const;

  /// Adds points by greedy maximin selection, until there are `count` or none is left.
  void fill(std::vector<Point>& points, std::size_t count, std::uint64_t seed) const;
};

[[nodiscard]] double squared_distance(const Point& a, const Point& b);

}  // namespace fieldcast::campaign
