#include "fem/solid/errors/singularities.hpp"

#include <algorithm>
#include <numbers>

#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/errors/unresolved.hpp"
#include "fem/solid/shell_patches.hpp"

namespace fieldcast::fem {
namespace {

constexpr double degree = std::numbers::pi / 180;

/// From Williams' wedge solutions. A sliding support is a symmetry plane, which doubles the angle.
Singularity at_end_of_support(double turn, bool clamped, double poisson) {
  if (turn < 45 * degree) return Singularity::strong;
  const double regular_beyond = clamped && poisson != 0 ? 120 * degree : 85 * degree;
  return turn < regular_beyond ? Singularity::weak : Singularity::none;
}

bool strain_unlike(const Solid& solid, const Material& a, const Material& b, const Locals& place) {
  const auto differ = [&](const Expression& x, const Expression& y) {
    return x(solid.inputs, place) != y(solid.inputs, place);
  };
  return a.orthotropy || b.orthotropy || differ(a.youngs_modulus, b.youngs_modulus) ||
         differ(a.poisson_ratio, b.poisson_ratio) ||
         (solid.structure.temperature && differ(*a.thermal_expansion, *b.thermal_expansion));
}

/// The nodes at which something acts on a single point.
std::vector<int> loaded_points(const Solid& solid) {
  std::vector<int> nodes;
  const auto add = [&](const Cells& cells) {
    if (!cells.empty() && cells[0].element.dimension == 0)
      std::ranges::copy(cells.all_nodes(), std::back_inserter(nodes));
  };
  for (const auto& load : solid.structure.loads) add(load.cells(solid.mesh, solid.inputs));
  for (const auto& joint : solid.unknowns.joints())
    for (const auto* cells : {&joint.cells, &joint.other_cells}) add(*cells);
  return nodes;
}

/// A shell's stress is singular at a re-entrant corner, at the end of a support, and under a point
/// load or support. Its deflection stays finite there, but not its rotation under a beam's end.
void mark_shells(const Solid& solid, std::vector<Singularity>& places) {
  const Mesh& mesh = solid.mesh;
  struct Surroundings {
    double angle = 0;  ///< Of all its cells' corners.
    bool free = false;
    std::bitset<6> held;  ///< By the supported edges that meet there.
    bool clamped = false;
  };
  std::map<int, Surroundings> around;
  for (const auto& [sides, acted_on, supported] : patches_of(solid).borders())
    for (const int node : sides[0].nodes(mesh)) {
      auto& own = around[node];
      own.free = own.free || (sides.size() == 1 && !supported);
      if (supported) own.held |= acted_on;
      own.clamped = own.clamped ||
                    (supported && (acted_on.to_ulong() & 0b111U) == 0b111 && acted_on.count() > 4);
    }
  std::vector<std::bitset<3>> by_cells(mesh.points.size());
  std::vector<bool> on_shell(mesh.points.size());
  for (int c = mesh.solid_count; c < mesh.first_line(); ++c) {
    const Cell cell = mesh.cells[c];
    std::bitset<3> all(0b111);
    for (const int node : cell.nodes) all &= solid.unknowns.constrained(node);
    for (int a = 0; a < cell.element.size(); ++a) {
      by_cells[cell.nodes[a]] |= all;
      on_shell[cell.nodes[a]] = true;
      const auto found = around.find(cell.nodes[a]);
      if (found == around.end() || a >= cell.element.corner_count) continue;
      const Eigen::Matrix3d tangents = tangents_at(cell, cell.element.at_nodes[a], mesh.points);
      std::vector<Point> edges;
      for (const auto& [from, to, middle] : cell.element.edges)
        if (from == a || to == a)
          edges.emplace_back(
              (tangents * (cell.element.nodes[from + to - a] - cell.element.nodes[a]))
                  .normalized());
      found->second.angle += std::acos(std::clamp(edges[0].dot(edges[1]), -1.0, 1.0));
    }
  }
  const auto mark = [&](int node, Singularity kind) {
    if (on_shell[node]) places[node] = std::max(places[node], kind);
  };
  for (const auto& [node, own] : around) {
    const double straight = mesh.order == 1 ? 230 * degree : 205 * degree;
    if (own.free && own.angle > (own.held.any() ? 135 * degree : straight))
      mark(node, Singularity::strong);
    if (own.free && own.clamped) mark(node, Singularity::weak);
    by_cells[node] |= own.held.to_ulong() & 0b111U;
  }
  for (int node = 0; node < mesh.node_count(); ++node)
    if ((solid.unknowns.constrained(node) & ~by_cells[node]).any()) mark(node, Singularity::strong);
  for (const int node : loaded_points(solid)) mark(node, Singularity::strong);
  for (int c = mesh.first_line(); c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].corners())
      if (const auto ends = mesh.cells[c].corners();
          !(on_shell[ends[0]] && on_shell[ends[1]]) && !solid.unknowns.constrained(node).all())
        mark(node, solid.set_of(c).rotates() ? Singularity::concentrated : Singularity::strong);
}

/// A shear on a solid's face or a shell's edge has no partner on a plane of symmetry that it runs
/// into, so the stress there grows as a logarithm.
void mark_unbalanced_shear(const Solid& solid, const Load& load, std::vector<Singularity>& places) {
  const Mesh& mesh = solid.mesh;
  const Cells cells = load.cells(mesh, solid.inputs);
  const int dimension = cells[0].element.dimension;
  if (dimension == 0 || !(load.force || load.traction)) return;
  std::vector<bool> in_body(mesh.points.size());
  for (int c = 0; c < mesh.first_line(); ++c)
    if (mesh.cells[c].element.dimension == dimension + 1)
      for (const int node : mesh.cells[c].nodes) in_body[node] = true;
  for (int c = 0; c < cells.size(); ++c) {
    const Cell cell = cells[c];
    std::bitset<3> throughout(0b111);
    for (const int node : cell.nodes) throughout &= solid.unknowns.constrained(node);
    for (int a = 0; a < cell.element.size(); ++a) {
      const int node = cell.nodes[a];
      const auto held = solid.unknowns.constrained(node) & ~throughout;
      if (held.none() || !in_body[node]) continue;
      const Point force = load.traction
                              ? (*load.traction)(solid.inputs, locals_at(mesh.points[node]))
                              : (*load.force)(solid.inputs);
      const Eigen::Matrix3d tangents = tangents_at(cell, cell.element.at_nodes[a], mesh.points);
      const Point axis =
          (dimension == 1 ? Point(tangents.col(0)) : Point(tangents.col(0).cross(tangents.col(1))))
              .normalized();
      const Point along = axis.dot(force) * axis;
      const Point shear = dimension == 1 ? along : Point(force - along);
      for (int i = 0; i < 3; ++i)
        if (held[i] && std::abs(shear[i]) > 0.05 * force.norm())
          places[node] = std::max(places[node], Singularity::weak);
    }
  }
}

}  // namespace

std::vector<Singularity> singular_places(const Solid& solid, const SurfaceMap& surface) {
  const Mesh& mesh = solid.mesh;
  std::vector<Singularity> places(mesh.points.size());
  const auto mark = [&](std::span<const int> nodes, Singularity kind) {
    for (const int node : nodes) places[node] = std::max(places[node], kind);
  };

  const auto constrained = constrained_faces(solid);
  for (const auto& edge : surface.edges()) {
    const auto [f, g] = edge.faces;
    if (edge.turn < 0 && surface.is_sharp(edge)) mark(edge.nodes, Singularity::strong);
    const auto& material = solid.material(surface.cell_of(f));
    const auto& other = solid.material(surface.cell_of(g));
    if (constrained[f] == constrained[g] && &material == &other) continue;
    const auto place = locals_at(centre_of(mesh.cells[surface.cell_of(f)], mesh.points));
    if (constrained[f] != constrained[g])
      mark(edge.nodes, at_end_of_support(edge.turn, constrained[f].all() || constrained[g].all(),
                                         material.poisson_ratio(solid.inputs, place)));
    else if (strain_unlike(solid, material, other, place))
      mark(edge.nodes, Singularity::weak);
  }

  // A constrained node with no constrained face around it is a point or line support.
  std::vector<std::bitset<3>> by_faces(mesh.points.size());
  for (int f = 0; f < mesh.surface.size(); ++f)
    for (const int node : mesh.surface[f].nodes) by_faces[node] |= constrained[f];
  const auto add_cut_faces = [&](const Selection& selection, std::bitset<3> directions) {
    const auto cut = cut_shares(selection, solid, surface);
    for (int f = 0; f < cut.size(); ++f)
      if (cut[f] > 0 && f < mesh.surface.size())
        for (const int node : mesh.surface[f].nodes) by_faces[node] |= directions;
  };
  for (const auto& support : solid.structure.supports)
    add_cut_faces(support.where, support.fixed.to_ulong());
  for (const auto& attachment : solid.structure.attachments)
    if (attachment.rigid()) add_cut_faces(attachment.on(), 0b111);
  for (const int& node : mesh.surface.all_nodes())
    if ((solid.unknowns.constrained(node) & ~by_faces[node]).any())
      mark({&node, 1}, Singularity::concentrated);
  for (const auto& load : solid.structure.loads)
    if (const Cells cells = load.cells(mesh, solid.inputs); cells[0].element.dimension < 2)
      mark(cells.all_nodes(), Singularity::concentrated);
  for (const auto& joint : solid.unknowns.joints())
    for (const auto* cells : {&joint.cells, &joint.other_cells})
      if (!cells->empty() && (*cells)[0].element.dimension < 2)
        mark(cells->all_nodes(), Singularity::concentrated);

  // A rod or a beam loads a solid at a point or along a line, but has no singular places of its
  // own.
  std::vector<bool> in_solid(mesh.points.size());
  for (int c = 0; mesh.has_members() && c < mesh.solid_count; ++c)
    for (const int node : mesh.cells[c].nodes) in_solid[node] = true;
  const auto is_skin = [&](int c) {
    return c < mesh.first_line() && surface.find(mesh.cells[c]) < mesh.surface.size();
  };
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].nodes) {
      if (!in_solid[node])
        places[node] = Singularity::none;
      else if (!solid.unknowns.constrained(node).all() && !is_skin(c))
        places[node] = Singularity::concentrated;
    }
  if (mesh.shell_count > 0) mark_shells(solid, places);
  for (const auto& load : solid.structure.loads) mark_unbalanced_shear(solid, load, places);
  return places;
}

}  // namespace fieldcast::fem
