#include "fem/mesh/build.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/contact.hpp"
#include "fem/mesh/disjoint_sets.hpp"
#include "fem/mesh/shell_edges.hpp"
#include "fem/mesh/shell_orientation.hpp"
#include "fem/mesh/spatial_order.hpp"

namespace fieldcast::fem {
namespace {

constexpr std::array<int, 4> first_four{0, 1, 2, 3};

struct SourceCell {
  Point centre;
  const Tessellation::Entity* entity;
  int index;
};

class MeshBuilder {
 public:
  MeshBuilder(const Tessellation& source, int order, const GroupRoles& roles, const Place& place,
              std::vector<std::pair<int, int>> joined = {})
      : source_(source),
        roles_(roles),
        place_(place),
        joined_(std::move(joined)),
        stand_in_(source.points.size()),
        node_of_(source.points.size(), -1) {
    mesh_.order = order;
    std::iota(stand_in_.begin(), stand_in_.end(), 0);
    for (const auto& [point, other] : joined_) stand_in_[point] = other;
  }

  BuiltMesh build() && {
    mesh_.solid_count = static_cast<int>(add_cells(3).size());
    solid_nodes_ = mesh_.node_count();
    orient_cells();
    find_faces();
    add_shells();
    add_lines();
    const auto node_at = [&](const int& point) {
      return renumbered({Element::of(Shape::point, 1), {&point, 1}}, true).nodes[0];
    };
    std::ranges::for_each(source_.hidden_points, node_at);
    std::ranges::transform(source_.free_points, std::back_inserter(mesh_.free_nodes), node_at);
    std::ranges::transform(source_.reference_points, std::back_inserter(mesh_.reference_nodes),
                           node_at);
    for (const auto& entity : source_.entities)
      if (entity.dimension < 3 && !entity.groups.empty()) add_to_groups(entity);
    for (auto& group : mesh_.groups) {
      group.tied = roles_.tied.contains(group.name);
      group.nodes = group.boundary.all_nodes();
      for (const int c : group.cells)
        group.nodes.insert(group.nodes.end(), mesh_.cells[c].nodes.begin(),
                           mesh_.cells[c].nodes.end());
      group.nodes = distinct(std::move(group.nodes));
    }
    return {std::move(mesh_), std::move(source_node_), std::move(joined_)};
  }

 private:
  struct Face {
    int cell;
    int side;
    bool shared = false;
  };

  Group& group_named(const std::string& name, int dimension) {
    for (auto [found, end] = mesh_.groups_by_name.equal_range(name); found != end; ++found)
      if (auto& group = mesh_.groups[found->second]; group.dimension == dimension) return group;
    return mesh_.add_group({name, dimension});
  }

  /// Converts a cell to the mesh's element order and node numbers. Nodes that the mesh lacks are
  /// added if `adds_nodes`, and are otherwise -1.
  Cell renumbered(const Cell& cell, bool adds_nodes) {
    const bool is_member_line = cell.element.dimension == 1 && cell.element.order == 2 &&
                                (adds_nodes || node_of_[cell.nodes[2]] >= 0);
    const auto& element = source_.as_given
                              ? cell.element
                              : Element::of(cell.element.shape, is_member_line ? 2 : mesh_.order);
    nodes_.resize(element.size());
    for (int a = 0; a < element.size(); ++a) {
      const int point = stand_in_[cell.nodes[a]];
      int& node = node_of_[point];
      if (node < 0 && adds_nodes) {
        node = mesh_.node_count();
        mesh_.points.push_back(source_.points[point]);
        source_node_.push_back(point);
      }
      nodes_[a] = node;
    }
    return {element, nodes_};
  }

  /// The entry of `roles_` that makes members of an entity's cells, if any does.
  [[nodiscard]] const GroupRoles::Facing* role_of(const Tessellation::Entity& entity) const {
    for (const auto& name : entity.groups)
      if (const auto found = roles_.members.find({entity.dimension, name});
          found != roles_.members.end())
        return &found->second;
    const auto all = roles_.members.find({entity.dimension, ""});
    const bool may_be_member =
        mesh_.solid_count == 0 && (entity.dimension == 2 || !entity.groups.empty());
    return all != roles_.members.end() && may_be_member ? &all->second : nullptr;
  }

  /// Adds the solid cells, or the members of a lower dimension, and returns their sources.
  std::vector<SourceCell> add_cells(int dimension) {
    std::vector<SourceCell> cells;
    for (const auto& entity : source_.entities) {
      if (entity.dimension != dimension || (dimension < 3 && role_of(entity) == nullptr)) continue;
      for (int i = 0; i < entity.cells.size(); ++i)
        cells.push_back({centre_of(entity.cells[i], source_.points), &entity, i});
    }
    order_in_space(std::span(cells));
    for (const auto& cell : cells) {
      for (const auto& name : cell.entity->groups)
        group_named(name, dimension).cells.push_back(mesh_.cells.size());
      mesh_.cells.add(renumbered(cell.entity->cells[cell.index], true));
    }
    return cells;
  }

  void add_shells() {
    const auto sources = add_cells(2);
    mesh_.shell_count = static_cast<int>(sources.size());
    shell_sets_ = CornerSets(mesh_.points.size());
    if (sources.empty()) return;
    if (!source_.as_given) orient_shells(mesh_);
    mesh_.surface_and_shells = mesh_.surface;
    CellValues values;
    for (int c = mesh_.solid_count; const auto& source : sources) {
      const Cell cell = mesh_.cells[c];
      values.map(cell, mesh_.points);
      const Point normal = central_normal(cell, mesh_.points);
      for (int q = 0; q < values.size(); ++q)
        if (!(values.normal(q).dot(normal) > 0.1 && values.distortion() > 1e-6))
          throw InputError(place_,
                           "the shell cell at {} has no area, or folds over itself. Mesh the "
                           "surface again, with smaller cells there.",
                           to_text(centre(c)));
      if (shell_sets_.find(key_of(cell)) >= 0)
        throw InputError(place_, "the shell cell at {} is given twice. Remove one of them.",
                         to_text(centre(c)));
      shell_sets_.add(key_of(cell));
      if (const auto& facing = *role_of(*source.entity); facing) face_top(c, facing(centre(c)));
      if (solid_face(cell) < 0) mesh_.surface_and_shells.add(cell);
      ++c;
    }
  }

  void face_top(int cell, const Point& top) {
    const double cosine = central_normal(mesh_.cells[cell], mesh_.points).dot(top.normalized());
    if (std::abs(cosine) < 0.01)
      throw InputError(place_,
                       "the shell's `top` lies in its surface at {}. Give a direction that points "
                       "out of the top face everywhere.",
                       to_text(centre(cell)));
    if (cosine < 0) mesh_.cells.mirror(cell);
  }

  void add_lines() {
    add_cells(1);
    for (int c = mesh_.first_line(); c < mesh_.cells.size(); ++c)
      if (mesh_.points[mesh_.cells[c].nodes[0]] == mesh_.points[mesh_.cells[c].nodes[1]])
        throw InputError(place_, "the cell at {} has no length. Remove it.", to_text(centre(c)));
    if (mesh_.cells.empty()) {
      const auto& [dimension, name] = roles_.members.begin()->first;
      throw InputError(place_,
                       "has no solid, and no physical {0} '{1}'. Name the {0}s with Physical {2} "
                       "in a .geo file, which may Merge a CAD file.",
                       dimension == 1 ? "curve" : "surface", name,
                       dimension == 1 ? "Curve" : "Surface");
    }
    mesh_.part_of_cell.resize(mesh_.cells.size(), -1);
  }

  /// Renumbers cells whose Jacobian is negative throughout. If such a cell is truly inverted, it
  /// overlaps its neighbours, and find_faces() reports that.
  void orient_cells() {
    CellValues values;
    for (int c = 0; c < mesh_.cells.size(); ++c) {
      values.map(mesh_.cells[c], mesh_.points);
      if (values.weights().sum() < 0) {
        mesh_.cells.mirror(c);
        values.map(mesh_.cells[c], mesh_.points);
      }
      const double span = (mesh_.points[mesh_.cells[c].nodes[0]] - centre(c)).norm();
      if (!(values.weights().sum() > 1e-13 * span * span * span))
        throw InputError(place_, "the cell at {} is flat: it has no volume. Mesh the part again.",
                         to_text(centre(c)));
      if (!(values.distortion() > 0))
        throw InputError(place_,
                         "the cell at {} is inverted: it folds over itself. Mesh the "
                         "part again, with smaller cells there.",
                         to_text(centre(c)));
    }
  }

  [[nodiscard]] Point centre(int cell) const { return centre_of(mesh_.cells[cell], mesh_.points); }

  Cell face_of(const Face& face) {
    const Cell cell = mesh_.cells[face.cell];
    const auto& side = cell.element.sides[face.side];
    nodes_.clear();
    for (const int a : side.nodes) nodes_.push_back(cell.nodes[a]);
    return {*side.element, nodes_};
  }

  static CornerSet key_of(const Cell& face) {
    return corner_set(face.nodes, std::span(first_four).first(face.element.corner_count));
  }

  /// The orientation of a face's corners, starting from the lowest-numbered one.
  static bool turn_of(const Cell& face) {
    const int count = face.element.corner_count;
    std::array ring{face.nodes[0], face.nodes[1], face.nodes[count - 1], face.nodes[2]};
    const auto lowest = std::min_element(ring.begin(), ring.begin() + count) - ring.begin();
    return ring[(lowest + 1) % count] < ring[(lowest + count - 1) % count];
  }

  void find_faces() {
    face_sets_ = CornerSets(mesh_.points.size());
    DisjointSets parts(mesh_.cells.size());
    std::vector<bool> turns;
    for (int c = 0; c < mesh_.cells.size(); ++c) {
      for (int s = 0; s < std::ssize(mesh_.cells[c].element.sides); ++s) {
        const Cell face = face_of({c, s});
        const auto key = key_of(face);
        const int known = face_sets_.find(key);
        if (known < 0) {
          face_sets_.add(key);
          faces_.push_back({c, s});
          turns.push_back(turn_of(face));
          continue;
        }
        if (std::exchange(faces_[known].shared, true) || turns[known] == turn_of(face))
          throw InputError(place_,
                           "the cell at {} is inverted or given twice: it overlaps its "
                           "neighbour. Mesh the part again.",
                           to_text(centre(c)));
        parts.join(c, faces_[known].cell);
      }
    }
    for (const auto& face : faces_)
      if (!face.shared) mesh_.surface.add(face_of(face));
    mesh_.part_of_cell = parts.labels();
    mesh_.part_count = mesh_.cells.empty() ? 0 : 1 + std::ranges::max(mesh_.part_of_cell);
  }

  /// The number in `faces_` of the face with these corners, or -1.
  [[nodiscard]] int solid_face(const Cell& face) const {
    return std::ranges::max(face.corners()) < solid_nodes_ ? face_sets_.find(key_of(face)) : -1;
  }

  /// Adds a face, line or point to `boundary`, and returns whether the mesh has it.
  bool add_if_meshed(const Cell& source, Cells& boundary) {
    const Cell cell = renumbered(source, false);
    if (std::ranges::min(cell.nodes) < 0) return false;
    if (cell.element.dimension < 2)
      boundary.add(cell);
    else if (const int face = solid_face(cell); face >= 0)
      boundary.add(face_of(faces_[face]));
    else if (const int shell = mesh_.shell_count > 0 ? shell_sets_.find(key_of(cell)) : -1;
             shell >= 0)
      boundary.add(mesh_.cells[mesh_.solid_count + shell]);
    else
      return false;
    return true;
  }

  /// A group that lies outside the mesh stays empty. Among members, it is one that was forgotten.
  void add_to_groups(const Tessellation::Entity& entity) {
    for (const auto& name : entity.groups) {
      auto& boundary = group_named(name, entity.dimension).boundary;
      for (int i = 0; i < entity.cells.size(); ++i)
        if (!add_if_meshed(entity.cells[i], boundary) && entity.dimension > 0 &&
            !roles_.members.empty())
          throw InputError(
              place_,
              "the physical {} '{}', at {}, has no section. Name it in {}, or take "
              "it out of its group.",
              entity.dimension == 1 ? "curve" : "surface", name,
              to_text(centre_of(entity.cells[i], source_.points)),
              entity.dimension == 1 ? "[[model.beams]] or [[model.rods]]" : "[[model.shells]]");
    }
  }

  const Tessellation& source_;
  const GroupRoles& roles_;
  const Place& place_;
  std::vector<std::pair<int, int>> joined_;
  std::vector<int> stand_in_;
  Mesh mesh_;
  std::vector<int> node_of_;
  std::vector<int> source_node_;
  std::vector<int> nodes_;  ///< Holds the cell that renumbered() or face_of() last returned.
  CornerSets face_sets_{0};
  std::vector<Face> faces_;
  int solid_nodes_ = 0;
  CornerSets shell_sets_{0};
};

/// Moves each node that is not a corner halfway to where it would be in a straight cell.
void straighten(const Cell& cell, std::vector<Point>& points) {
  for (int a = cell.element.corner_count; a < cell.element.size(); ++a) {
    Point straight = Point::Zero();
    for (const int parent : cell.element.parents[a]) straight += points[cell.nodes[parent]];
    straight /= std::ssize(cell.element.parents[a]);
    points[cell.nodes[a]] = (points[cell.nodes[a]] + straight) / 2;
  }
}

/// Whether the straight-sided cell has negative volume. The curved cell's volume cannot tell,
/// because curving may invert a whole sliver.
bool is_mirrored(const Cell& cell, const std::vector<Point>& points) {
  CellValues straight;
  straight.map({Element::of(cell.element.shape, 1), cell.corners()}, points);
  return straight.weights().sum() < 0;
}

}  // namespace

BuiltMesh build_mesh(const Tessellation& tessellation, int order, const GroupRoles& roles,
                     const Place& place) {
  auto built = MeshBuilder(tessellation, order, roles, place).build();
  if (!roles.bonded) return built;
  auto contact = find_contact(built.mesh);
  if (contact.misfit)
    throw InputError(
        place,
        "two solids overlap, touch or all but touch at {}, and their cells do not "
        "match there, so nothing would pass between them. Make them meet and mesh "
        "them as one (in a .geo, after BooleanFragments), tie their faces, or set them "
        "{:.2g} apart.",
        to_text(*contact.misfit), 2 * contact.clearance);
  if (contact.twins.empty()) return built;
  for (auto& [node, other] : contact.twins)
    std::tie(node, other) = std::pair(built.source_node[node], built.source_node[other]);
  return MeshBuilder(tessellation, order, roles, place, std::move(contact.twins)).build();
}

int unfold(Tessellation& tessellation) {
  std::set<std::pair<int, int>> folded;
  CellValues values;
  bool moved = true;
  for (int pass = 0; moved && pass < 20; ++pass) {
    moved = false;
    for (const auto& entity : tessellation.entities) {
      for (int i = 0; entity.dimension == 3 && i < entity.cells.size(); ++i) {
        if (entity.cells[i].element.order == 1) continue;
        values.map(entity.cells[i], tessellation.points);
        if (values.distortion() > 0.02) continue;
        if (values.weights().maxCoeff() < 0 && is_mirrored(entity.cells[i], tessellation.points))
          continue;
        straighten(entity.cells[i], tessellation.points);
        folded.emplace(entity.tag, i);
        moved = true;
      }
    }
  }
  return static_cast<int>(folded.size());
}

}  // namespace fieldcast::fem
