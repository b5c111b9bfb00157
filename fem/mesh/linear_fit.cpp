#include "fem/mesh/linear_fit.hpp"

#include <Eigen/Cholesky>
#include <map>

namespace fieldcast::fem {

const LinearFit& linear_fit(const Element& element) {
  static std::map<const Element*, LinearFit> made;
  if (const auto known = made.find(&element); known != made.end()) return known->second;
  Eigen::MatrixXd at_nodes(element.size(), element.corner_count);
  for (int a = 0; a < element.size(); ++a)
    at_nodes.row(a) = Element::of(element.shape, 1).at(element.nodes[a]).values;
  Eigen::MatrixXd at_points(element.quadrature.size(), element.corner_count);
  Eigen::MatrixXd weighted = at_points.transpose();
  for (int q = 0; q < at_points.rows(); ++q) {
    at_points.row(q) = element.quadrature[q].shapes.values.transpose().lazyProduct(at_nodes);
    weighted.col(q) = element.quadrature[q].weight * at_points.row(q);
  }
  const Eigen::MatrixXd from_points = Eigen::MatrixXd(weighted * at_points).ldlt().solve(weighted);
  return made[&element] = {from_points, at_points, Eigen::MatrixXd(at_nodes * from_points)};
}

}  // namespace fieldcast::fem
