#pragma once

#include <functional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// For each comparison of a condition, its left side less its right.
using Gaps = Eigen::ArrayXd;

/// A condition as it applies on one face. It can change only where one of its gaps passes zero.
struct FaceCondition {
  std::function<Gaps(const Point&)> gaps;
  std::function<bool(const Point&, const Gaps&)> holds;
};

/// How closely a rule samples what it integrates. A fine one serves to check the usual one.
enum class Sampling { usual, fine };

/// Adds to `parts` as much of `face` as the condition holds on, if any. Straight borders are
/// followed exactly, and curved ones to about 1e-4 of their radius. `corners` are the gaps at the
/// face's own, as columns.
void add_part_of_face(const Cell& face, std::span<const Point> points,
                      const FaceCondition& condition, const Eigen::ArrayXXd& corners,
                      Sampling sampling, Cells& parts);

}  // namespace fieldcast::fem
