#pragma once

#include <functional>

#include "campaign/designs/space.hpp"
#include "core/breakpoints.hpp"

// The points at which a model is likeliest to be wrong.
namespace fieldcast::campaign {

/// Up to `count` corners of the space that are not `taken`, each far from those and from the
/// corners before it. One that a constraint rules out gives way to the last allowed point on the
/// way to it. `worth` weighs a corner against others.
[[nodiscard]] std::vector<Point> far_corners(const Space& space, std::span<const Point> taken,
                                             std::size_t count,
                                             const std::function<double(const Point&)>& worth = {});

/// `point`, with the values that the breakpoint has.
[[nodiscard]] Point moved_onto(const Breakpoint& breakpoint, Point point);

/// Moves some of a design's points, from `first` on, to the nearest corners and breakpoints, and
/// returns their indices together with those of a few that stand in the widest gaps. These are the
/// audit's, and at most two in five. A design of fewer than eight points has none.
[[nodiscard]] std::vector<std::size_t> set_aside_for_audit(const Space& space,
                                                           std::span<const Breakpoint> breakpoints,
                                                           std::vector<Point>& points,
                                                           std::size_t first = 0);

/// `chosen`, and more of the `candidates` up to `count`: the most central if there is none yet, and
/// then each as far as may be from those before it. All are indices of `points`.
[[nodiscard]] std::vector<std::size_t> far_apart(const Space& space, std::span<const Point> points,
                                                 std::span<const std::size_t> candidates,
                                                 std::size_t count,
                                                 std::vector<std::size_t> chosen = {});

}  // namespace fieldcast::campaign
