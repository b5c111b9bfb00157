#include "fem/mesh/tessellation.hpp"

#include <algorithm>
#include <map>

namespace fieldcast::fem {
namespace {

/// A part of a subdivided cell.
struct Child {
  std::vector<int> corners;  ///< Among the parent's nodes.
  Eigen::MatrixXd weights;   ///< A column for each node: its place in terms of the parent's nodes.
};

int node_between(const Element& element, int a, int b) {
  const Point middle = (element.nodes[a] + element.nodes[b]) / 2;
  return static_cast<int>(std::ranges::find(element.nodes, middle) - element.nodes.begin());
}

/// A tetrahedron leaves an octahedron in its middle, which is cut along the line from the middle
/// of the edge 0-`partner` to the middle of the opposite edge.
std::vector<Child> children_of(const Element& element, int partner) {
  const auto mid = [&](int a, int b) { return node_between(element, a, b); };
  std::vector<Child> children(element.corner_count);
  for (int c = 0; c < element.corner_count; ++c)
    for (int a = 0; a < element.corner_count; ++a) children[c].corners.push_back(mid(c, a));

  if (element.shape == Shape::triangle) children.push_back({{mid(0, 1), mid(1, 2), mid(0, 2)}});
  if (element.shape == Shape::wedge) {
    children.push_back({{mid(0, 1), mid(1, 2), mid(0, 2), mid(0, 4), mid(1, 5), mid(0, 5)}});
    children.push_back({{mid(0, 4), mid(1, 5), mid(0, 5), mid(3, 4), mid(4, 5), mid(3, 5)}});
  }
  if (element.shape == Shape::tetrahedron) {
    const int c = partner % 3 + 1;
    const int d = c % 3 + 1;
    const std::array ring{mid(0, c), mid(0, d), mid(partner, d), mid(partner, c)};
    for (int i = 0; i < 4; ++i)
      children.push_back({{mid(0, partner), mid(c, d), ring[i], ring[(i + 1) % 4]}});
  }

  for (auto& child : children) {
    child.weights.resize(element.size(), element.size());
    for (int a = 0; a < element.size(); ++a) {
      Point unit = Point::Zero();
      for (const int parent : element.parents[a]) unit += element.nodes[child.corners[parent]];
      child.weights.col(a) = element.at(unit / std::ssize(element.parents[a])).values;
    }
  }
  return children;
}

/// The shortest cut keeps the children of a tetrahedron well shaped.
int best_partner(const Cell& cell, const std::vector<Point>& points) {
  if (cell.element.shape != Shape::tetrahedron) return 1;
  const Point centre = centre_of(cell, points);
  const auto cut = [&](int a) {
    return (points[cell.nodes[0]] + points[cell.nodes[a]] - 2 * centre).norm();
  };
  return std::min({1, 2, 3}, [&](int a, int b) { return cut(a) < cut(b); });
}

}  // namespace

CornerSet corner_set(std::span<const int> nodes, std::span<const int> chosen) {
  constexpr int unused = std::numeric_limits<int>::max();
  CornerSet set{unused, unused, unused, unused};
  for (std::size_t i = 0; i < std::min(chosen.size(), set.size()); ++i) set[i] = nodes[chosen[i]];
  for (const auto& [a, b] : {std::pair{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}})
    std::tie(set[a], set[b]) = std::pair<int, int>(std::minmax(set[a], set[b]));
  return set;
}

int CornerSets::find(const CornerSet& set) const {
  int index = first_[set[0]];
  // All sets in a chain share their first corner, and comparing whole arrays would call memcmp.
  const auto same = [&](const CornerSet& other) {
    return other[1] == set[1] && other[2] == set[2] && other[3] == set[3];
  };
  while (index >= 0 && !same(entries_[index].set)) index = entries_[index].next;
  return index;
}

int CornerSets::add(const CornerSet& set) {
  entries_.push_back({set, first_[set[0]]});
  return first_[set[0]] = static_cast<int>(entries_.size()) - 1;
}

Tessellation subdivide(const Tessellation& coarse) {
  Tessellation fine{.points = coarse.points};
  NodeMaker maker(fine.points);
  std::map<std::pair<Shape, int>, std::vector<Child>> patterns;
  std::vector<int> corners;
  for (const auto& entity : coarse.entities) {
    Cells cells;
    for (int i = 0; i < entity.cells.size(); ++i) {
      const Cell cell = entity.cells[i];
      const int partner = best_partner(cell, coarse.points);
      auto& children = patterns[{cell.element.shape, partner}];
      if (children.empty()) children = children_of(cell.element, partner);
      for (const auto& child : children) {
        corners.clear();
        for (const int a : child.corners) corners.push_back(cell.nodes[a]);
        maker.add(cells, cell.element, corners,
                  [&](int a) { return interpolate(cell, child.weights.col(a), coarse.points); });
      }
    }
    fine.entities.push_back({entity.dimension, entity.tag, entity.groups, std::move(cells)});
  }
  return fine;
}

}  // namespace fieldcast::fem
