#include "fem/solid/nodal_layout.hpp"

#include <utility>

namespace fieldcast::fem {

std::vector<int> sets_of_members(std::span<const Members> members, const Mesh& mesh) {
  std::vector<int> sets(mesh.cells.size() - mesh.solid_count, -1);
  for (int index = 0; index < std::ssize(members); ++index) {
    const auto& region = members[index].region;
    const auto cells = region.cells(mesh);
    if (cells.empty() || (region.whole_body() && mesh.solid_count > 0))
      throw InputError(region.place(),
                       "does not say which surfaces are shells. Add on = \"group\".");
    for (const int c : cells)
      if (const int other = std::exchange(sets[c - mesh.solid_count], index); other >= 0)
        throw InputError(
            region.place(),
            "covers cells that the entry on line {} has too. Give each entry {} of its own.",
            members[other].region.place().line, c < mesh.first_line() ? "surfaces" : "curves");
  }
  return sets;
}

NodalLayout::NodalLayout(std::span<const Members> members, const Mesh& mesh,
                         std::span<const double> inputs)
    : mesh_(&mesh), sets_(sets_of_members(members, mesh)), directors_(mesh) {
  if (!mesh.has_members() && mesh.reference_nodes.empty()) return;
  rotations_.resize(mesh.points.size(), -1);
  line_at_.resize(mesh.first_line() < mesh.cells.size() ? mesh.points.size() : 0, -1);
  const auto add_rotation = [&](int node) {
    homes_.push_back(node);
    return size() - 1;
  };
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c) {
    const auto& [element, nodes] = mesh.cells[c];
    const auto& set = *members[set_of(c)].set;
    auto& slots = of_members_.items;
    slots.insert(slots.end(), nodes.begin(), nodes.end());
    for (const int node : set.rotates() ? nodes : nodes.first(0)) {
      if (rotations_[node] < 0) rotations_[node] = add_rotation(node);
      slots.push_back(rotations_[node]);
    }
    for (int i = 0; i < set.inner_rotations(element); ++i) slots.push_back(add_rotation(nodes[0]));
    of_members_.end_list();
    if (element.dimension == 1) line_at_[nodes.back()] = c;
  }
  for (const int node : mesh.reference_nodes)
    if (rotations_[node] < 0) rotations_[node] = add_rotation(node);
  for (const auto& [set, region] : members)
    for (auto& hinge : set->hinges(mesh, region.cells(mesh), inputs)) {
      const auto nodes = mesh.cells[hinge.cell].nodes;
      const auto place = of_members_.starts[hinge.cell - mesh.solid_count] + nodes.size();
      of_members_.items[place + hinge.end] = add_rotation(nodes[hinge.end]);
      hinges_.push_back(std::move(hinge));
    }
}

std::vector<int> NodalLayout::slots_of(std::vector<int> nodes) const {
  for (std::size_t i = 0, count = nodes.size(); i < count; ++i)
    if (const int slot = rotation(nodes[i]); slot >= 0) nodes.push_back(slot);
  return nodes;
}

int NodalLayout::member_of(const Cell& line) const {
  return line.element.dimension == 1 && line.element.order == 2 && !line_at_.empty()
             ? line_at_[line.nodes.back()]
             : -1;
}

NodalLayout::Weights NodalLayout::displacement_in(int cell, const Eigen::VectorXd& shapes,
                                                  const Point& arm) const {
  const Cell own = mesh_->cells[cell];
  const auto all = slots(cell);
  const int count = own.element.size();
  const Point place = interpolate(own, shapes, mesh_->points);
  Weights weights;
  weights.reserve(all.size());
  for (int a = 0; a < count; ++a) weights.emplace_back(all[a], shapes[a] * Block::Identity());
  for (int a = 0; a < count && count < std::ssize(all); ++a) {
    const Point link = (place - mesh_->points[all[a]]) / (own.element.order + 1);
    weights.emplace_back(all[count + a], -shapes[a] * cross_matrix(link + arm));
  }
  return weights;
}

NodalLayout::Weights NodalLayout::rotation_in(int cell, const Eigen::VectorXd& shapes) const {
  Weights weights;
  weights.reserve(shapes.size());
  for (int a = 0; a < shapes.size(); ++a)
    weights.emplace_back(slots(cell)[shapes.size() + a], shapes[a] * Block::Identity());
  return weights;
}

NodalLayout::Weights NodalLayout::displacement_on(const Cell& boundary,
                                                  const Eigen::VectorXd& shapes) const {
  if (const int member = member_of(boundary); member >= 0) return displacement_in(member, shapes);
  Weights weights;
  weights.reserve(shapes.size());
  for (int a = 0; a < shapes.size(); ++a)
    weights.emplace_back(boundary.nodes[a], shapes[a] * Block::Identity());
  return weights;
}

NodalLayout::Weights NodalLayout::rotation_on(const Cell& boundary,
                                              const Eigen::VectorXd& shapes) const {
  if (const int member = member_of(boundary); member >= 0 && slots(member).size() > 3)
    return rotation_in(member, shapes);
  Weights weights;
  weights.reserve(shapes.size());
  for (int a = 0; a < shapes.size(); ++a)
    weights.emplace_back(rotation(boundary.nodes[a]), shapes[a] * Block::Identity());
  return weights;
}

Point motion_of(const NodalLayout::Weights& weights, const Vectors& nodal) {
  Point sum = Point::Zero();
  for (const auto& [slot, weight] : weights) sum += weight * nodal.block<3, 1>(3 * slot, 0);
  return sum;
}

}  // namespace fieldcast::fem
