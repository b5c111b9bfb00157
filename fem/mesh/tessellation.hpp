#pragma once

#include <array>
#include <string>
#include <vector>

#include "fem/mesh/mesh.hpp"

namespace fieldcast::fem {

/// A mesh as Gmsh has it: the cells of each geometric point, curve, surface and volume, unchecked.
struct Tessellation {
  struct Entity {
    int dimension = 0;
    int tag = 0;
    std::vector<std::string> groups;
    Cells cells;

    friend bool operator==(const Entity&, const Entity&) = default;
  };

  std::vector<Point> points;     ///< In the study's unit.
  std::vector<Entity> entities;  ///< Volumes first, points last.
  /// Whether it is another program's model, whose cells keep their own elements and their normals.
  bool as_given = false;
  /// See Mesh::free_nodes and reference_nodes. The `hidden_points` are free too, but are no
  /// outputs.
  std::vector<int> free_points, hidden_points, reference_points;
};

/// Up to four corners, in any order, as a key.
using CornerSet = std::array<int, 4>;
[[nodiscard]] CornerSet corner_set(std::span<const int> nodes, std::span<const int> chosen);

/// Numbers the edges or faces of a mesh, which it identifies by their corners.
class CornerSets {
 public:
  explicit CornerSets(std::size_t node_count) : first_(node_count, -1) {}

  /// The number of `set`, or -1.
  [[nodiscard]] int find(const CornerSet& set) const;
  /// Gives a new set the next number, and returns that.
  int add(const CornerSet& set);

 private:
  struct Entry {
    CornerSet set;
    int next;
  };
  std::vector<int> first_;  ///< For each node, the chain of the sets in which it is the lowest.
  std::vector<Entry> entries_;
};

/// Adds midside nodes, shared between neighbours, to cells that are given by their corners.
class NodeMaker {
 public:
  /// `points` must hold all corners already, and gains the new nodes.
  explicit NodeMaker(std::vector<Point>& points)
      : points_(points), corner_count_(static_cast<int>(points.size())), made_(points.size()) {}

  /// `position(a)` is asked for the place of the element's node `a` if that node is new.
  void add(Cells& cells, const Element& element, std::vector<int>& corners, const auto& position) {
    corners.resize(element.corner_count);
    for (int a = element.corner_count; a < element.size(); ++a) {
      const auto set = corner_set(corners, element.parents[a]);
      const bool inner = element.parents[a].size() > set.size();
      int index = inner ? -1 : made_.find(set);
      if (index < 0) {
        index = made_.add(inner ? CornerSet{set[0], set[0], -1, -1} : set);
        points_.push_back(position(a));
      }
      corners.push_back(corner_count_ + index);
    }
    cells.add({element, corners});
  }

 private:
  std::vector<Point>& points_;
  int corner_count_;
  CornerSets made_;
};

/// Halves every edge of a quadratic tessellation, keeping its curved shape.
[[nodiscard]] Tessellation subdivide(const Tessellation& coarse);

}  // namespace fieldcast::fem
