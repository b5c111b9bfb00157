#include "fem/solid/rigid.hpp"

#include <fmt/ranges.h>

#include "fem/algebra/spectrum.hpp"
#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {
namespace {

/// The eigenvectors of a symmetric matrix whose eigenvalues are at most `limit`, and the others.
std::pair<Eigen::MatrixXd, Eigen::MatrixXd> split_spectrum(const Eigen::MatrixXd& matrix,
                                                           double limit) {
  const auto parts = spectrum_of(matrix);
  const auto low = (parts.values.array() <= limit).count();
  return {parts.vectors.leftCols(low), parts.vectors.rightCols(matrix.cols() - low)};
}

/// Names the directions that some orthogonal columns span, by coordinate axes where it can.
std::string describe_directions(const Eigen::MatrixXd& directions) {
  const Eigen::MatrixXd unit = directions.colwise().normalized();
  Eigen::MatrixXd projector = unit * unit.transpose();
  std::vector<std::string> names;
  for (int axis = 0; axis < 3; ++axis) {
    if (projector(axis, axis) < 1 - 1e-6) continue;
    names.emplace_back(1, "xyz"[axis]);
    projector(axis, axis) = 0;
  }
  const Eigen::MatrixXd skew = split_spectrum(projector, 0.5).second;
  for (int j = 0; j < skew.cols(); ++j)
    names.push_back(to_text((skew.col(j) * 1e3).array().round() / 1e3));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Eigen::MatrixXd RigidConstraints::free_motions() const {
  if (gram_.isZero(0)) return Matrix6::Identity();
  // Of all bases of the null space, choose one that varies smoothly with the constraints.
  Eigen::MatrixXd free = split_spectrum(gram_, 1e-12 * gram_.trace()).first;
  Matrix6 projector = free * free.transpose();
  for (int motion = 0, found = 0; motion < 6 && found < free.cols(); ++motion) {
    if (projector(motion, motion) < 0.05) continue;
    free.col(found) = projector.col(motion).normalized();
    projector -= free.col(found) * free.col(found).transpose();
    ++found;
  }
  return free;
}

RigidFrame frame_of(std::span<const int> nodes, std::span<const Point> points) {
  RigidFrame frame{Point::Zero(), 0};
  for (const int node : nodes) frame.origin += points[node];
  frame.origin /= static_cast<double>(nodes.size());
  for (const int node : nodes)
    frame.reach = std::max(frame.reach, (points[node] - frame.origin).norm());
  if (frame.reach == 0) frame.reach = 1;
  return frame;
}

std::string describe_motions(const Eigen::MatrixXd& motions) {
  const Eigen::MatrixXd rotations = motions.bottomRows(3);
  const auto [sliding, turning] = split_spectrum(rotations.transpose() * rotations, 1e-8);
  std::vector<std::string> parts;
  if (sliding.cols() > 0)
    parts.push_back("slide along " + describe_directions(motions.topRows(3) * sliding));
  if (turning.cols() > 0) parts.push_back("turn about " + describe_directions(rotations * turning));
  return fmt::format("{}", fmt::join(parts, " and "));
}

}  // namespace fieldcast::fem
