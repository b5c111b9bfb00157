#include "fem/solid/errors/unresolved.hpp"

#include <algorithm>

#include "fem/mesh/fine_sampling.hpp"
#include "fem/mesh/shell_edges.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {
namespace {

/// Samples `formula_of(cell)` finely in each cell, and returns `worth(cell, means, measure)`. The
/// result is zero where the formula does not depend on position.
Eigen::VectorXd sampled(const Solid& solid, const Cells& cells, double time, const auto& formula_of,
                        const auto& worth) {
  Eigen::VectorXd result = Eigen::VectorXd::Zero(cells.size());
  FineSampling sample(cells.size(), solid.mesh.points, solid.inputs);
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    const Expression* formula = formula_of(c);
    if (!formula->uses_any("xyz")) continue;
    values.map(cells[c], solid.mesh.points);
    result[c] = worth(c, sample(*formula, cells[c], time), values.weights().sum());
  }
  return result;
}

/// A member's section at its centre.
SectionProperties section_of(const Solid& solid, int cell) {
  return solid.set_of(cell).section(
      solid.inputs, locals_at(centre_of(solid.mesh.cells[cell], solid.mesh.points)));
}

/// What turns a cell's length, area or volume into its volume.
double size_of_section(const Solid& solid, int cell) {
  return cell < solid.mesh.solid_count ? 1 : section_of(solid, cell).size;
}

/// Sums `worth(cell, means, measure)` over the dimensions of each member's section.
Eigen::VectorXd sampled_sections(const Solid& solid, const auto& worth) {
  Eigen::VectorXd sum = Eigen::VectorXd::Zero(solid.mesh.cells.size());
  std::size_t most = 0;
  for (const auto& entry : solid.structure.members)
    if (entry.set->varies_in_space()) most = std::max(most, entry.set->dimensions.size());
  const Expression none;
  for (std::size_t i = 0; i < most; ++i)
    sum += sampled(
        solid, solid.mesh.cells, 0,
        [&](int c) {
          const bool has = c >= solid.mesh.solid_count && i < solid.set_of(c).dimensions.size();
          return has ? &solid.set_of(c).dimensions[i] : &none;
        },
        worth);
  return sum;
}

/// The cell that a face or a line lies on.
int cell_under(const Cell& boundary, const Solid& solid, const SurfaceMap& surface) {
  if (const int f = surface.find(boundary); f >= 0) return surface.cell_of(f);
  if (const int line = solid.layout().member_of(boundary); line >= 0) return line;
  int cell = 0;
  while (std::ranges::count(solid.mesh.cells[cell].nodes, boundary.nodes[0]) == 0) ++cell;
  return cell;
}

double missed_integral(int /*cell*/, FineSampling::Means means, double measure) {
  return means.missed * measure;
}

/// Adds, to the cells under some faces or lines, the quadrature error in a formula's integral.
void add_missed(const Expression& formula, const Cells& cells, const Solid& solid,
                const SurfaceMap& surface, double time, Eigen::VectorXd& sums) {
  const Expression none;
  const auto missed = sampled(
      solid, cells, time, [&](int i) { return cells[i].element.is_part() ? &none : &formula; },
      missed_integral);
  for (int i = 0; i < cells.size(); ++i)
    if (missed[i] > 0) sums[cell_under(cells[i], solid, surface)] += missed[i];
}

/// For each cut face, the quadrature error in the resultant of one of a load's formulas.
Eigen::VectorXd missed_on_parts(const Load& load, const Expression& formula, const Solid& solid,
                                const SurfaceMap& surface, double time) {
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(solid.mesh.faces().size());
  CellValues values;
  for (const auto sampling : {Sampling::usual, Sampling::fine}) {
    const Cells faces = load.where.faces(solid.mesh, solid.inputs, sampling);
    for (int i = 0; i < faces.size(); ++i) {
      if (!faces[i].element.is_part()) continue;
      values.map(faces[i], solid.mesh.points);
      missed[surface.find(faces[i])] +=
          (sampling == Sampling::fine ? 1 : -1) *
          values.weights().dot(solid.at_points(formula, values, time));
    }
  }
  return missed.cwiseAbs();
}

/// For each cell, the largest of the equations' shortfalls in it.
Eigen::VectorXd shortfalls(const Solid& solid) {
  std::multimap<int, const Equation::Shortfall*> at_corner;
  for (const auto& equation : solid.unknowns.equations())
    if (equation.shortfall.share > 0)
      at_corner.emplace(equation.shortfall.corners[0], &equation.shortfall);
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(solid.mesh.cells.size());
  for (int c = solid.mesh.solid_count; c < shares.size() && !at_corner.empty(); ++c) {
    const auto corners = solid.mesh.cells[c].corners();
    const auto has = [&](int node) { return std::ranges::count(corners, node) > 0; };
    for (const int corner : corners)
      for (auto [next, last] = at_corner.equal_range(corner); next != last; ++next)
        if (std::ranges::all_of(next->second->corners, has))
          shares[c] = std::max(shares[c], next->second->share);
  }
  return shares;
}

double body_force_on(const Solid& solid, int cell, double time) {
  return solid.structure
      .body_force(solid.inputs, centre_of(solid.mesh.cells[cell], solid.mesh.points), time)
      .norm();
}

/// The weight and the pressures on what each shell cell misses of its outline.
Eigen::VectorXd loads_beyond_outlines(const Solid& solid, const SurfaceMap& surface, double time) {
  const Mesh& mesh = solid.mesh;
  const Eigen::VectorXd areas = missed_outlines(mesh);
  Eigen::VectorXd pressures = Eigen::VectorXd::Zero(areas.size());
  for (int c = mesh.solid_count; c < mesh.first_line() && solid.structure.has_body_force(); ++c)
    if (areas[c] > 0) pressures[c] = body_force_on(solid, c, time) * section_of(solid, c).mass();
  for (const auto& load : solid.structure.loads) {
    const Cells faces = load.dimension == 2 ? load.cells(mesh, solid.inputs) : Cells();
    for (int f = 0; f < faces.size(); ++f) {
      const int c = cell_under(faces[f], solid, surface);
      const auto place = locals_at(centre_of(faces[f], mesh.points), time);
      if (areas[c] > 0 && load.pressure)
        pressures[c] += std::abs((*load.pressure)(solid.inputs, place));
      if (areas[c] > 0 && load.traction)
        pressures[c] += (*load.traction)(solid.inputs, place).norm();
    }
  }
  return areas.cwiseProduct(pressures);
}

/// A parabola is shorter than its arc and lies beside it, so a curved member misses some of its
/// weight, and a beam some of its distributed loads and of their moments.
Eigen::VectorXd loads_beside_arcs(const Solid& solid, double time) {
  const Mesh& mesh = solid.mesh;
  const auto& structure = solid.structure;
  Eigen::VectorXd loads = Eigen::VectorXd::Zero(mesh.cells.size());
  if (mesh.first_line() < mesh.cells.size())
    Loading(solid, structure.loads, {})
        .for_each_traction(
            time, [&](const Cell& cell, const CellValues& values, int q, const Point& traction) {
              if (const int line = solid.layout().member_of(cell); line >= 0)
                loads[line] += 2 * values.weight(q) * traction.norm();
            });
  Elements elements(solid);
  for (int c = structure.has_body_force() ? mesh.solid_count : mesh.first_line();
       c < mesh.cells.size(); ++c) {
    const auto& member = elements.member_at(c);
    loads[c] += member.point_masses().sum() * body_force_on(solid, c, time);
    loads[c] *= std::abs(member.geometry_error());
  }
  return loads;
}

}  // namespace

Eigen::VectorXd cut_shares(const Selection& selection, const Solid& solid,
                           const SurfaceMap& surface) {
  Eigen::VectorXd shares = Eigen::VectorXd::Zero(solid.mesh.faces().size());
  const Cells faces = selection.faces_beyond_nodes(solid.mesh, solid.inputs);
  for (int i = 0; i < faces.size(); ++i) shares[surface.find(faces[i])] = faces[i].element.share;
  // A sliver is only the margin that a condition leaves around a line or a plane.
  return (shares.array() > 0.05).select(shares, 0);
}

Eigen::VectorXd missed_stiffness(const Solid& solid, const SurfaceMap& surface) {
  Eigen::VectorXd missed = sampled(
      solid, solid.mesh.cells, 0, [&](int c) { return &solid.material(c).youngs_modulus; },
      [](int, FineSampling::Means means, double) { return means.missed / means.size; });
  // A bending stiffness goes with the cube of a dimension.
  missed += sampled_sections(
      solid, [](int, FineSampling::Means means, double) { return 3 * means.missed / means.size; });
  missed += shortfalls(solid);
  const auto add = [&](const Selection& selection) {
    const Cells lines = selection.lines_beyond_nodes(solid.mesh, solid.inputs);
    for (int i = 0; i < lines.size(); ++i)
      if (const double share = lines[i].element.share; share > 0.02)
        missed[solid.layout().member_of(lines[i])] += std::max(share, 0.5);
    const auto shares = cut_shares(selection, solid, surface);
    for (int f = 0; f < shares.size(); ++f) missed[surface.cell_of(f)] += shares[f] / 2;
  };
  for (const auto& support : solid.structure.supports) add(support.where);
  for (const auto& attachment : solid.structure.attachments)
    if (attachment.rigid()) add(attachment.on());
  return missed;
}

Eigen::VectorXd missed_outlines(const Mesh& mesh) {
  constexpr double sharpest_turn = 0.87;  // In radians. Anything sharper is a true corner.
  Eigen::VectorXd areas = Eigen::VectorXd::Zero(mesh.cells.size());
  std::map<int, std::vector<std::pair<EdgeSide, Point>>> chords_from;
  for (const auto& edge : shell_edges(mesh)) {
    if (edge.size() > 1) continue;
    const auto nodes = edge[0].nodes(mesh);
    const Point chord = mesh.points[nodes[1]] - mesh.points[nodes[0]];
    chords_from[nodes[0]].emplace_back(edge[0], chord);
    chords_from[nodes[1]].emplace_back(edge[0], -chord);
    if (mesh.order == 1) continue;
    const double bow = inward_of(edge[0], mesh).dot(mesh.points[nodes[2]] - mesh.points[nodes[0]]);
    areas[edge[0].cell] += std::pow(8 * std::abs(bow), 3) / chord.norm() / 960;
  }
  for (const auto& [node, chords] : chords_from) {
    if (mesh.order == 2 || chords.size() != 2) continue;
    const Point first = chords[0].second.normalized();
    const Point second = chords[1].second.normalized();
    if (-first.dot(second) < std::cos(sharpest_turn)) continue;
    for (const auto& [side, chord] : chords)
      areas[side.cell] +=
          std::abs(inward_of(side, mesh).dot(first + second)) * chord.squaredNorm() / 24;
  }
  return areas;
}

Eigen::VectorXd missed_masses(const Solid& solid) {
  const Expression none;
  const Mesh& mesh = solid.mesh;
  return sampled(
             solid, mesh.cells, 0, [&](int c) { return &*solid.material(c).density; },
             [&](int c, FineSampling::Means means, double measure) {
               return means.missed * measure * size_of_section(solid, c);
             }) +
         sampled(
             solid, mesh.cells, 0,
             [&](int c) {
               return c < mesh.solid_count ? &none : &solid.set_of(c).nonstructural_mass;
             },
             missed_integral) +
         sampled_sections(solid, [&](int c, FineSampling::Means means, double measure) {
           return means.missed / means.size * measure * section_of(solid, c).mass();
         });
}

Eigen::VectorXd missed_surface_terms(const Solid& solid, const SurfaceMap& surface,
                                     SurfaceTerm::Kind kind) {
  Eigen::VectorXd missed = Eigen::VectorXd::Zero(solid.mesh.cells.size());
  for (const auto& term : solid.structure.surface_terms)
    for (const auto& density : term.densities())
      if (term.kind() == kind && density.uses_any("xyz"))
        add_missed(density, term.cells(solid.mesh, solid.inputs), solid, surface, 0, missed);
  return missed;
}

MissedLoads missed_loads(const Solid& solid, const SurfaceMap& surface, double time) {
  const Mesh& mesh = solid.mesh;
  const auto& structure = solid.structure;
  MissedLoads missed{Eigen::VectorXd::Zero(mesh.cells.size()),
                     Eigen::VectorXd::Zero(mesh.cells.size())};
  if (structure.has_body_force()) missed.forces = missed_masses(solid);
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (missed.forces[c] != 0) missed.forces[c] *= body_force_on(solid, c, time);
  if (mesh.shell_count > 0) missed.forces += loads_beyond_outlines(solid, surface, time);
  missed.forces += loads_beside_arcs(solid, time);
  for (const auto& load : structure.loads)
    for (const auto& size : load.sizes()) {
      if (!size.uses_any("xyz")) continue;
      add_missed(size, load.cells(mesh, solid.inputs), solid, surface, time, missed.forces);
      if (load.dimension != 2) continue;
      const auto on_parts = missed_on_parts(load, size, solid, surface, time);
      for (int f = 0; f < on_parts.size(); ++f) missed.forces[surface.cell_of(f)] += on_parts[f];
    }
  if (solid.temperature)
    missed.energies = sampled(
        solid, mesh.cells, 0, [&](int) { return &*solid.temperature; },
        [&](int c, FineSampling::Means means, double volume) {
          const auto& material = solid.material(c);
          const auto place = locals_at(centre_of(mesh.cells[c], mesh.points));
          const double strain =
              material.expansion(solid.inputs, place).cwiseAbs().maxCoeff() * means.missed;
          return 3 * material.youngs_modulus(solid.inputs, place) * strain * strain * volume *
                 size_of_section(solid, c);
        });
  return missed;
}

}  // namespace fieldcast::fem
