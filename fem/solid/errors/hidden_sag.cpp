#include "fem/solid/errors/hidden_sag.hpp"

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {

/// The coefficients are about those of a simply supported square plate.
HiddenSag::HiddenSag(const Solid& solid, const SurfaceMap& surface, double time)
    : deflections(Eigen::VectorXd::Zero(solid.mesh.cells.size())),
      stresses(deflections),
      energies(deflections) {
  const Mesh& mesh = solid.mesh;
  if (mesh.order == 2 || mesh.shell_count == 0) return;
  Eigen::VectorXd forces = deflections;
  Loading(solid, solid.structure.loads, std::nullopt)
      .for_each_traction(
          time, [&](const Cell& face, const CellValues& values, int q, const Point& traction) {
            if (const int found = face.element.dimension == 2 ? surface.find(face) : -1; found >= 0)
              forces[surface.cell_of(found)] += values.weight(q) * values.normal(q).dot(traction);
          });

  Elements elements(solid);
  for (int c = mesh.solid_count; c < mesh.first_line(); ++c) {
    const auto& [element, nodes] = mesh.cells[c];
    if (element.order == 2 || surface.find(mesh.cells[c]) < mesh.surface.size() ||
        (forces[c] == 0 && !solid.structure.has_body_force()))
      continue;
    const auto& shell = elements.member_at(c);
    const auto& section = shell.section(0);
    const double area = shell.values().weights().sum();
    const Point weight =
        section.mass() * solid.structure.body_force(solid.inputs, mesh.points[nodes[0]], time);
    const double pressure = std::abs(forces[c] / area + shell.values().normal(0).dot(weight));
    double longest = 0, curvature = 0;
    for (const auto& [from, to, middle] : element.edges) {
      const double length = (mesh.points[nodes[to]] - mesh.points[nodes[from]]).norm();
      const Point turn = shell.axes(element.at_nodes[to].values).col(2) -
                         shell.axes(element.at_nodes[from].values).col(2);
      longest = std::max(longest, length);
      curvature = std::max(curvature, turn.norm() / length);
    }
    const double span = area / longest;
    const double bending =
        section.stiffness.diagonal().segment<2>(3).maxCoeff() / (0.005 * std::pow(span, 4));
    // A curved wall carries the rest as a membrane, which the cells do show.
    const double share = bending / (bending + section.stiffness(0, 0) * curvature * curvature);
    deflections[c] = pressure * share * share * share / bending;
    stresses[c] = 0.3 * pressure * share * share * std::pow(span / section.size, 2);
    energies[c] = 0.4 * pressure * area * deflections[c];
  }
}

}  // namespace fieldcast::fem
