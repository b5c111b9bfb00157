#pragma once

#include <functional>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// The level-set values of a condition: for each comparison, its left side minus its right.
using Gaps = Eigen::ArrayXd;

/// A condition as it applies on one face. It can change only where one of its gaps passes zero.
struct FaceCondition {
  std::function<Gaps(const Point&)> gaps;
  std::function<bool(const Point&, const Gaps&)> holds;
};

/// The density of a cut face's quadrature. The fine rule estimates the usual one's error.
enum class Sampling { usual, fine };

/// Adds to `parts` the part of `face` that satisfies the condition, if any. Straight borders are
/// followed exactly, and curved ones to about 1e-4 of their radius. `corners` has a column of gaps
/// for each corner of the face.
void add_part_of_face(const Cell& face, std::span<const Point> points,
                      const FaceCondition& condition, const Eigen::ArrayXXd& corners,
                      Sampling sampling, Cells& parts);

}  // namespace fieldcast::fem
