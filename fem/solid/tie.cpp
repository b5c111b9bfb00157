#include "fem/solid/tie.hpp"

#include <algorithm>
#include <numeric>

#include "core/units.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/solid/distributing_coupling.hpp"
#include "fem/solid/mortar.hpp"

namespace fieldcast::fem {
namespace {

using Weights = NodalLayout::Weights;

/// A linear combination of the slots' motions.
using SlotSum = std::map<int, Block>;

void add_weights(SlotSum& sum, const Eigen::Matrix3d& factor, const auto& weights) {
  for (const auto& [slot, weight] : weights)
    sum.try_emplace(slot, Block::Zero()).first->second += factor * weight;
}

/// Adds the equations that make a motion zero along some directions. They eliminate the slot `own`.
void add_equations(const SlotSum& motion, int own, std::initializer_list<Point> directions,
                   std::vector<Equation>& equations) {
  for (const Point& direction : directions) {
    auto& terms = equations.emplace_back().terms;
    for (const auto& [slot, weight] : motion) {
      const Point coefficient = weight.transpose() * direction;
      if (coefficient.isZero(1e-13)) continue;
      terms.push_back({slot, coefficient});
      if (slot == own) std::swap(terms.front(), terms.back());
    }
    if (terms.empty()) equations.pop_back();
  }
}

bool all_rotate(const Cells& cells, const NodalLayout& layout) {
  return std::ranges::all_of(cells.all_nodes(),
                             [&](int node) { return layout.rotation(node) >= 0; });
}

/// The side of a tie that leads.
class TieMaster {
 public:
  TieMaster(const Cells& cells, const NodalLayout& layout)
      : layout_(layout),
        rotates_(all_rotate(cells, layout)),
        mesh_(mesh_of(cells, layout)),
        locator_(mesh_) {}

  [[nodiscard]] bool rotates() const { return rotates_; }

  /// The nearest place, if it is within `gap` beyond what faceting explains.
  [[nodiscard]] std::optional<Location> find(const Point& point, double gap) const {
    auto location = locator_.nearest(point);
    auto rest = location;
    rest.beyond = std::max(0.0, location.beyond.norm() - gap) * location.beyond.normalized();
    return locator_.is_within(rest) ? std::optional(std::move(location)) : std::nullopt;
  }

  /// A solid's face turns by the mean rotation of its cell.
  [[nodiscard]] Weights rotation(const Location& location) const {
    const Cell cell = mesh_.cells[location.cell];
    if (rotates_) return layout_.rotation_on(cell, location.shapes);
    Cells one;
    one.add(
        {Element::of(cell.element.shape, cell.element.order, cell.element.variant), cell.nodes});
    return DistributingCoupling(one, layout_).rotation(one, layout_);
  }

  /// A force within a shell's or a beam's cell kinks it.
  [[nodiscard]] Equation::Shortfall kink(const Location& location) const {
    const Cell cell = mesh_.cells[location.cell];
    Point unit = Point::Zero();
    for (int a = 0; a < cell.element.size(); ++a)
      unit += location.shapes[a] * cell.element.nodes[a];
    const bool on_border = Element::of(cell.element.shape, 1).at(unit).values.minCoeff() < 1e-3;
    return {{cell.corners().begin(), cell.corners().end()}, on_border ? 0 : 0.3};
  }

  /// The length of the cell at a location, along a direction.
  [[nodiscard]] double width(const Location& location, const Point& direction) const {
    const auto along = [&](int node) { return mesh_.points[node].dot(direction); };
    const auto [low, high] = std::ranges::minmax(mesh_.cells[location.cell].corners(), {}, along);
    return along(high) - along(low);
  }

  /// The displacement of a point that is rigidly fixed to its nearest place.
  [[nodiscard]] SlotSum displacement(const Location& location) const {
    const Cell cell = mesh_.cells[location.cell];
    SlotSum weights;
    add_weights(weights, Block::Identity(), layout_.displacement_on(cell, location.shapes));
    const double size = (mesh_.points[cell.nodes.back()] - mesh_.points[cell.nodes[0]]).norm();
    if (location.beyond.norm() > 1e-9 * size)
      add_weights(weights, -cross_matrix(location.beyond), rotation(location));
    return weights;
  }

 private:
  /// Nodes are numbered in space, so sorting by them keeps the locator's boxes tight.
  static Mesh mesh_of(const Cells& cells, const NodalLayout& layout) {
    std::vector<int> order(cells.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int c) { return std::ranges::max(cells[c].nodes); });
    Mesh mesh{.points = layout.mesh().points};
    for (const int c : order) mesh.cells.add(cells[c]);
    return mesh;
  }

  const NodalLayout& layout_;
  bool rotates_;
  Mesh mesh_;
  Locator locator_;
};

/// A shell's wall at a node: its director, and the heights of its faces.
struct Wall {
  Point director;
  std::array<double, 2> faces;
  double cell_size;

  /// A solid gives way under a wall, by as much as about one thickness more of the wall would.
  /// Cells of a greater `width` miss that.
  [[nodiscard]] double missed_dent(double width) const {
    const double thickness = faces[1] - faces[0];
    return 1.5 * thickness / cell_size * std::log(std::max(1.0, width / thickness));
  }
};

std::map<int, Wall> walls_at(const std::vector<int>& nodes, const NodalLayout& layout,
                             std::span<const Members> members, std::span<const double> inputs) {
  const Mesh& mesh = layout.mesh();
  std::map<int, Wall> walls;
  for (int c = mesh.solid_count; c < mesh.first_line(); ++c)
    for (int a = 0; const int node : mesh.cells[c].nodes) {
      const Point& director = layout.directors().of(c)[a++];
      if (std::ranges::binary_search(nodes, node))
        walls[node] = {director,
                       members[layout.set_of(c)].set->faces(inputs, locals_at(mesh.points[node])),
                       (mesh.points[node] - centre_of(mesh.cells[c], mesh.points)).norm() * 1.5};
    }
  return walls;
}

/// Some places, and the weight of each in the motion that a node follows.
using Stencil = std::vector<std::pair<Location, double>>;

/// A solid's face has no rotations, so a shell or a beam that lies on it turns the arm between them
/// itself. Only the twist about a line, along its `tangent`, is then left to tie.
void tie_node(int node, const Stencil& stencil, const Location& nearest,
              const std::optional<Point>& tangent, const TieMaster& master,
              const NodalLayout& layout, std::vector<Equation>& equations) {
  const int rotation = layout.rotation(node);
  const bool turns_arm = rotation >= 0 && !master.rotates();
  SlotSum apart{{node, Block::Identity()}};
  SlotSum turned{{rotation, Block::Identity()}};
  Point lever = Point::Zero();
  for (auto [location, weight] : stencil) {
    lever += weight * location.beyond;
    if (turns_arm) location.beyond.setZero();
    add_weights(apart, -weight * Block::Identity(), master.displacement(location));
    if (rotation >= 0 && (master.rotates() || tangent))
      add_weights(turned, -weight * Block::Identity(), master.rotation(location));
  }
  const Weights own{{rotation, Block::Identity()}};
  if (turns_arm) add_weights(apart, cross_matrix(lever), own);
  for (int i = 0; i < 3; ++i) {
    const auto count = equations.size();
    add_equations(apart, node, {Point::Unit(i)}, equations);
    if (equations.size() > count && lever.norm() > 1e-9 * nearest.nearest.norm())
      equations.back().arms = {
          {-Point::Unit(i), lever, turns_arm ? own : master.rotation(nearest)}};
  }
  if (rotation >= 0 && master.rotates())
    add_equations(turned, rotation, {Point::UnitX(), Point::UnitY(), Point::UnitZ()}, equations);
  else if (turns_arm && tangent)
    add_equations(turned, rotation, {*tangent}, equations);
}

/// The edge of a shell follows the mean translation and tilt of a solid's face across its wall.
bool tie_across_wall(int node, const Stencil& stencil, const Wall& wall, const TieMaster& master,
                     const NodalLayout& layout, double gap, std::vector<Equation>& equations) {
  const auto [bottom, top] = wall.faces;
  const int rotation = layout.rotation(node);
  const Eigen::Matrix3d turn = cross_matrix(wall.director);
  SlotSum mean{{node, Block::Identity()}, {rotation, -(bottom + top) / 2 * turn}};
  SlotSum tilt{{rotation, Block::Identity()}};
  static const auto rule = Element::of(Shape::line, 1).fine_quadrature(4);
  for (const auto& [place, share] : stencil)
    for (const auto& [weight, shapes] : rule) {
      const double height = std::lerp(bottom, top, shapes.values[1]);
      const auto location = master.find(place.nearest + place.beyond + height * wall.director, gap);
      if (!location) return false;
      const auto moved = master.displacement(*location);
      add_weights(mean, -share * weight * Block::Identity(), moved);
      add_weights(tilt, -12 * share * weight * (shapes.values[1] - 0.5) / (top - bottom) * turn,
                  moved);
    }
  add_equations(mean, node, {Point::UnitX(), Point::UnitY(), Point::UnitZ()}, equations);
  const Point first = wall.director.unitOrthogonal();
  add_equations(tilt, rotation, {first, wall.director.cross(first)}, equations);
  return true;
}

}  // namespace

Tie::Tie(const Section& section, std::span<const Input> inputs)
    : on_(section, inputs), to_(Selection::of_other_side(section.at("to"), inputs)) {
  if (const auto gap = section.find("gap"))
    gap_.emplace(measured(*gap, measures::length), inputs, "", non_negative);
}

bool Tie::uses_input(std::size_t index) const {
  return on_.uses_input(index) || to_.uses_input(index) || (gap_ && gap_->uses_input(index));
}

std::vector<Equation> Tie::equations(const NodalLayout& layout, std::span<const Members> members,
                                     std::span<const double> inputs,
                                     const std::function<bool(int node)>& is_supported) const {
  const Mesh& mesh = layout.mesh();
  std::array sides{on_.boundary(mesh, inputs), to_.boundary(mesh, inputs)};
  // The side that follows has the lower dimension, or else is the shell, or else the finer mesh.
  std::ranges::stable_sort(sides, {}, [&](const Cells& cells) {
    return std::tuple(cells[0].element.dimension, !all_rotate(cells, layout),
                      measure_of(cells, mesh.points) / cells.size());
  });
  const auto nodes = distinct(sides[0].all_nodes());
  const TieMaster master(sides[1], layout);
  const auto walls = walls_at(nodes, layout, members, inputs);
  const int dimension = sides[0][0].element.dimension;
  if (dimension == 0 && !master.rotates() && all_rotate(sides[0], layout))
    throw InputError(on_.place(),
                     "joins a point of a beam or shell to a solid, which cannot carry its moment "
                     "there. Join it to the face with [[model.links]].");

  // The meshed surfaces of walls that touch lie apart by their half thicknesses.
  double gap = gap_ ? (*gap_)(inputs) : 0;
  for (const auto& own :
       {walls, walls_at(distinct(sides[1].all_nodes()), layout, members, inputs)}) {
    double most = 0;
    for (const auto& [node, wall] : own) most = std::max({most, -wall.faces[0], wall.faces[1]});
    gap += gap_ ? 0 : most;
  }

  MortarProjection mortar(sides[0], mesh.points);
  std::vector<std::optional<Location>> locations;
  locations.reserve(mortar.samples.size());
  for (const Point& sample : mortar.samples) locations.push_back(master.find(sample, gap));

  std::map<int, std::optional<Point>> tangents;
  for (int c = 0; dimension == 1 && c < sides[0].size(); ++c)
    for (int a = 0; const int node : sides[0][c].nodes)
      tangents[node] = tangents_at(sides[0][c], sides[0][c].element.at_nodes[a++], mesh.points)
                           .col(0)
                           .normalized();

  std::vector<Equation> found;
  bool touches = false;
  for (const int node : nodes) {
    const auto location = master.find(mesh.points[node], gap);
    if (!location) continue;
    touches = true;
    // A node follows only its nearest place if its cells reach beyond the other side, or if it is
    // supported, since it would then constrain that side's curvature.
    auto& weights = mortar.weights[node];
    if (weights.empty() || is_supported(node) ||
        std::ranges::any_of(weights, [&](const auto& each) { return !locations[each.first]; })) {
      weights = {{std::ssize(locations), 1}};
      locations.push_back(location);
    }
    const auto first = found.size();
    Stencil stencil;
    for (const auto& [sample, weight] : weights) stencil.emplace_back(*locations[sample], weight);
    if (dimension != 1 || master.rotates() || !walls.contains(node) ||
        !tie_across_wall(node, stencil, walls.at(node), master, layout, gap, found))
      tie_node(node, stencil, *location, tangents[node], master, layout, found);
    if (found.size() == first || dimension >= sides[1][0].element.dimension) continue;
    if (const auto wall = walls.find(node); wall != walls.end() && !master.rotates())
      found[first].shortfall = {
          {node}, wall->second.missed_dent(master.width(*location, wall->second.director))};
    else if (wall != walls.end() || dimension == 0)
      found[first].shortfall = master.kink(*location);
  }
  if (!touches)
    throw InputError(on_.place(),
                     "does not touch the place that it is tied to. Name two places that touch, or "
                     "give the `gap` between them.");
  return found;
}

}  // namespace fieldcast::fem
