#include "fem/solid/nodal_temperatures.hpp"

namespace fieldcast::fem {

NodalTemperatures::NodalTemperatures(std::shared_ptr<const Mesh> mesh,
                                     std::span<const double> given)
    : mesh_(std::move(mesh)),
      locator_(*mesh_),
      values_(Eigen::VectorXd::Zero(mesh_->node_count())) {
  const auto is_given = [&](int node) { return mesh_->deck_nodes[node] < std::ssize(given); };
  for (int node = 0; node < values_.size(); ++node)
    if (is_given(node)) values_[node] = given[mesh_->deck_nodes[node]];
  // The deck lacks the middle of a two-node line, and the centre of an eight-node shell.
  for (int c = 0; c < mesh_->cells.size(); ++c) {
    const auto& [element, nodes] = mesh_->cells[c];
    if (is_given(nodes.back())) continue;
    const auto corners = nodes.first(element.corner_count);
    const auto edges = nodes.subspan(corners.size(), nodes.size() - corners.size() - 1);
    values_[nodes.back()] = edges.empty() ? values_(corners).mean()
                                          : values_(edges).sum() / 2 - values_(corners).mean();
  }
}

double NodalTemperatures::operator()(std::span<const double> /*inputs*/,
                                     const Locals& place) const {
  if (const Point point(place.x, place.y, place.z); point != last_point_) {
    const auto location = locator_.nearest(point);
    last_value_ = location.shapes.dot(values_(mesh_->cells[location.cell].nodes));
    last_point_ = point;
  }
  return last_value_;
}

}  // namespace fieldcast::fem
