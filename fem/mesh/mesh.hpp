#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "fem/mesh/element.hpp"

namespace fieldcast::fem {

/// One cell or face: its element, and its nodes in the element's order.
struct Cell {
  const Element& element;
  std::span<const int> nodes;

  [[nodiscard]] std::span<const int> corners() const { return nodes.first(element.corner_count); }
};

/// A list of cells, or of faces, of any mixture of shapes. Some may count only in part.
class Cells {
 public:
  [[nodiscard]] int size() const { return static_cast<int>(elements_.size()); }
  [[nodiscard]] bool empty() const { return elements_.empty(); }
  [[nodiscard]] Cell operator[](int i) const {
    return {*elements_[i], {&nodes_[starts_[i]], elements_[i]->nodes.size()}};
  }
  /// The nodes of every cell, one cell after another.
  [[nodiscard]] const std::vector<int>& all_nodes() const { return nodes_; }

  void add(const Cell& cell) {
    elements_.push_back(&cell.element);
    if (cell.element.is_part()) parts_.push_back(cell.element.self.lock());
    starts_.push_back(nodes_.size());
    nodes_.insert(nodes_.end(), cell.nodes.begin(), cell.nodes.end());
  }
  /// Turns a cell inside out.
  void mirror(int i);

  friend bool operator==(const Cells&, const Cells&) = default;

 private:
  std::vector<const Element*> elements_;
  std::vector<std::shared_ptr<const Element>> parts_;
  std::vector<std::size_t> starts_;
  std::vector<int> nodes_;
};

/// A physical group of Gmsh. One that has no name goes by its number.
struct Group {
  std::string name;
  int dimension = 0;
  std::vector<int> cells;  ///< Indices into Mesh::cells, for a volume or a group of members.
  Cells boundary;  ///< Its faces (facing out of a cell), lines or points. A volume has none.
  std::vector<int> nodes;  ///< Sorted.
};

/// The physical groups of lower dimension whose cells are structural members, such as rods, by
/// dimension and name.
using MemberGroups = std::set<std::pair<int, std::string>>;

/// A body's mesh, in the study's units, with every cell the right way out. Cells and nodes are
/// numbered so that neighbours in the list are neighbours in space: any run of them is a compact
/// partition.
struct Mesh {
  int order = 2;
  std::vector<Point> points;
  Cells cells;  ///< The solid cells, and after them the members.
  int solid_count = 0;
  Cells surface;  ///< The faces that belong to one cell only, facing outward.
  std::vector<Group> groups;
  std::vector<int> part_of_cell;  ///< Solid cells that share faces form a part. -1 for a member.
  int part_count = 0;
  /// The mesh whose cells were split to make this one, without a geometry to put the new nodes on.
  std::shared_ptr<const Mesh> coarser;
  std::vector<int> coarser_faces;  ///< For each face of the surface, the one there that holds it.

  [[nodiscard]] bool has_members() const { return solid_count < cells.size(); }
  [[nodiscard]] int node_count() const { return static_cast<int>(points.size()); }
};

/// The mean of a cell's corners.
[[nodiscard]] Point centre_of(const Cell& cell, std::span<const Point> points);

/// The place in a cell where its shape functions have the values `shapes`.
[[nodiscard]] Point interpolate(const Cell& cell, const Eigen::Ref<const Eigen::VectorXd>& shapes,
                                std::span<const Point> points);

/// At most `count` of some nodes' positions, evenly spread through their list.
[[nodiscard]] std::vector<Point> spread_over(std::span<const int> nodes,
                                             std::span<const Point> points, int count);
/// The same of a point in each of some cells. In one that counts in part, it lies in that part.
[[nodiscard]] std::vector<Point> spread_over(const Cells& cells, std::span<const Point> points,
                                             int count);

/// The total volume, area or length of some cells, or the number of some points.
[[nodiscard]] double measure_of(const Cells& cells, std::span<const Point> points);

/// What a closed surface holds. It is negative if the faces look inward.
[[nodiscard]] double enclosed_volume(const Cells& faces, std::span<const Point> points);

/// The cube root of the solid cells' mean volume or, without any, the members' mean length.
[[nodiscard]] double mean_cell_size(const Mesh& mesh);

[[nodiscard]] std::string digest_of(const Mesh& mesh);

/// "(x, y, z)", for messages.
[[nodiscard]] std::string to_text(const Point& point);

/// Sorts `nodes` and drops the repeats.
[[nodiscard]] std::vector<int> distinct(std::vector<int> nodes);

}  // namespace fieldcast::fem
