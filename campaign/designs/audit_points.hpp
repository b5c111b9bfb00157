#pragma once

#include <functional>

#include "campaign/designs/space.hpp"
#include "core/breakpoints.hpp"

// The points at which a model is likeliest to be wrong.
namespace fieldcast::campaign {

/// Up to `count` corners of the space, chosen greedily to lie far from `taken` and from each other.
/// An infeasible corner is replaced by the last feasible point on the way to it. `worth` gives each
/// corner a weight.
[[nodiscard]] std::vector<Point> far_corners(const Space& space, std::span<const Point> taken,
                                             std::size_t count,
                                             const std::function<double(const Point&)>& worth = {});

/// `point`, with its coordinates replaced by those that the breakpoint fixes.
[[nodiscard]] Point moved_onto(const Breakpoint& breakpoint, Point point);

/// Chooses the validation points of a design and returns their indices. Some points, from `first`
/// on, are moved to the nearest corners and breakpoints; a few more are taken from the widest gaps.
/// At most 40% of the points are chosen, and none in a design of fewer than eight.
[[nodiscard]] std::vector<std::size_t> set_aside_for_audit(const Space& space,
                                                           std::span<const Breakpoint> breakpoints,
                                                           std::vector<Point>& points,
                                                           std::size_t first = 0);

/// Extends `chosen` to `count` of the `candidates` by greedy maximin selection, starting from the
/// most central one if `chosen` is empty. All are indices into `points`.
[[nodiscard]] std::vector<std::size_t> far_apart(const Space& space, std::span<const Point> points,
                                                 std::span<const std::size_t> candidates,
                                                 std::size_t count,
                                                 std::vector<std::size_t> chosen = {});

}  // namespace fieldcast::campaign
