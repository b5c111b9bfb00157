#include "fem/solid/errors/singularities.hpp"

#include <algorithm>
#include <numbers>

#include "fem/solid/errors/recovery.hpp"
#include "fem/solid/errors/unresolved.hpp"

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
  return differ(a.youngs_modulus, b.youngs_modulus) || differ(a.poisson_ratio, b.poisson_ratio) ||
         (solid.structure.temperature && differ(*a.thermal_expansion, *b.thermal_expansion));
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
      if (cut[f] > 0)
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
    if (joint.cells[0].element.dimension < 2)
      mark(joint.cells.all_nodes(), Singularity::concentrated);

  // A member loads a solid at a point or along a line, but has no singular places of its own.
  std::vector<bool> in_solid(mesh.points.size());
  for (int c = 0; mesh.has_members() && c < mesh.solid_count; ++c)
    for (const int node : mesh.cells[c].nodes) in_solid[node] = true;
  for (int c = mesh.solid_count; c < mesh.cells.size(); ++c)
    for (const int node : mesh.cells[c].nodes) {
      if (!in_solid[node])
        places[node] = Singularity::none;
      else if (!solid.unknowns.constrained(node).all())
        places[node] = Singularity::concentrated;
    }
  return places;
}

}  // namespace fieldcast::fem
