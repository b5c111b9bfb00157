#pragma once

#include <map>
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

/// A list of cells or faces of any mixture of shapes. It may include cut faces (Element::part).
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
  /// Reverses a cell's orientation.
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
  bool tied = false;       ///< Whether a tie joins it to faces that need not match.
};

/// Whether a group serves only the translation of a deck, and so is not shown to the user.
[[nodiscard]] inline bool is_internal_group(std::string_view name) {
  return name.starts_with("##");
}

/// What a structure makes of its geometry's physical curves and surfaces.
struct GroupRoles {
  /// The direction of a shell's top face at a point. If it is empty, the shape decides.
  using Facing = std::function<Point(const Point&)>;
  /// The groups whose cells are rods, beams or shells, by dimension and name. An empty name stands
  /// for every surface.
  std::map<std::pair<int, std::string>, Facing> members;
  std::set<std::string> tied;
  bool sweeps_walls = false;  ///< Whether thin walls may be one layer of solid-shells.
  bool bonded = true;         ///< Whether solids are joined wherever they touch.

  [[nodiscard]] bool has_members(int dimension) const {
    const auto next = members.lower_bound({dimension, ""});
    return next != members.end() && next->first.first == dimension;
  }
};

/// A body's mesh, in the study's units, with every cell positively oriented. Cells and nodes are
/// ordered in space, so that any contiguous range of them is a compact partition.
struct Mesh {
  int order = 2;
  std::vector<Point> points;
  Cells cells;  ///< The solid cells, and after them the members: shells, and then lines.
  int solid_count = 0;
  int shell_count = 0;
  Cells surface;             ///< The faces that belong to one solid cell only, facing outward.
  Cells surface_and_shells;  ///< Empty if there are no shells.
  std::vector<Group> groups;
  std::multimap<std::string, int> groups_by_name;
  std::vector<int> free_nodes;       ///< Those in no cell, which only joints hold.
  std::vector<int> reference_nodes;  ///< Those that rotate although no shell or beam has them.
  std::vector<int> deck_nodes;    ///< If it is asked for, each node's number in the tessellation.
  std::vector<int> part_of_cell;  ///< Solid cells that share faces form a part. -1 for a member.
  int part_count = 0;
  /// The parent mesh, if this one subdivides a mesh file that has no geometry.
  std::shared_ptr<const Mesh> coarser;
  std::vector<int> coarser_faces;  ///< The parent face of each surface face.

  Group& add_group(Group group) {
    groups_by_name.emplace(group.name, groups.size());
    return groups.emplace_back(std::move(group));
  }

  [[nodiscard]] bool has_members() const { return solid_count < cells.size(); }
  /// The first rod or beam among the cells. These are quadratic, whatever the `order`.
  [[nodiscard]] int first_line() const { return solid_count + shell_count; }
  /// The faces on which a load can act.
  [[nodiscard]] const Cells& faces() const {
    return shell_count > 0 ? surface_and_shells : surface;
  }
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
/// One point in each of at most `count` cells. In a cut face, it lies in the selected part.
[[nodiscard]] std::vector<Point> spread_over(const Cells& cells, std::span<const Point> points,
                                             int count);

/// The total volume, area or length of some cells, or the number of some points.
[[nodiscard]] double measure_of(const Cells& cells, std::span<const Point> points);

/// The volume within a closed surface. It is negative if the normals point inward.
[[nodiscard]] double enclosed_volume(const Cells& faces, std::span<const Point> points);

/// The side of a cube, square or line with the mean size of the cells of the highest dimension.
[[nodiscard]] double mean_cell_size(const Mesh& mesh);

[[nodiscard]] std::string digest_of(const Mesh& mesh);

/// "(x, y, z)", for messages.
[[nodiscard]] std::string to_text(const Point& point);

/// Sorts `nodes` and drops the repeats.
[[nodiscard]] std::vector<int> distinct(std::vector<int> nodes);

}  // namespace fieldcast::fem
