#include "rom/modal/fields.hpp"
#include "fem/mesh/paraview.hpp"
#include "fem/solid/shell_patches.hpp"
#include "fem/solid/stress.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::rom {

namespace {

/// Rows of (node, outward normal, Young's modulus, Poisson's ratio). Constrained nodes and nodes on
/// folds and material interfaces are left out, as their stresses are unreliable.
std::vector<double> gauge_sites(const fem::Solid& solid) {
  const auto& mesh = solid.mesh;
  constexpr int none = -1;
  constexpr int several = -2;
  std::vector<int> material(mesh.points.size(), none);
  for (int c = 0; c < mesh.cells.size(); ++c) {
    // A gauge's strain follows from the stress only in one isotropic material, at a known face.
    const bool is_plain =
        c < mesh.solid_count || (c < mesh.first_line() && solid.set_of(c).materials.size() == 1);
    const int own = is_plain && !solid.material(c).orthotropy ? solid.material_of_cell[c] : several;
    for (const int node : mesh.cells[c].nodes)
      material[node] = material[node] == none || material[node] == own ? own : several;
  }
  std::vector<fem::Point> normals(mesh.points.size(), fem::Point::Zero());
  for (int f = 0; f < mesh.faces().size(); ++f) {
    const auto face = mesh.faces()[f];
    for (int a = 0; a < face.element.size(); ++a) {
      const auto slopes = face.element.at(face.element.nodes[a]).gradients;
      const auto tangent = [&](int axis) {
        return fem::interpolate(face, slopes.row(axis).transpose(), mesh.points);
      };
      normals[face.nodes[a]] += tangent(0).cross(tangent(1)).normalized();
    }
  }
  for (const auto& border : patches_of(solid).borders())
    if (border.sides.size() > 1)
      for (const int node : border.sides[0].nodes(mesh)) material[node] = several;

  std::vector<double> sites;
  for (int node = 0; node < mesh.node_count(); ++node) {
    if (normals[node].isZero(0) || material[node] < 0 || solid.unknowns.plain(node) < 0) continue;
    const auto& law = solid.structure.materials[material[node]];
    const auto place = fem::locals_at(mesh.points[node]);
    const fem::Point normal = normals[node].normalized();
    sites.insert(sites.end(),
                 {static_cast<double>(node), normal.x(), normal.y(), normal.z(),
                  law.youngs_modulus(solid.inputs, place), law.poisson_ratio(solid.inputs, place)});
  }
  return sites;
}

}  // namespace

void add_modal_fields(Artifact& artifact, const fem::Solid& solid, const fem::Vectors& nodal) {
  const auto shapes = static_cast<std::size_t>(nodal.cols());
  const auto nodes = solid.mesh.points.size();
  auto& displacements = artifact.arrays["fields/displacement"] = {{shapes, nodes, 3}};
  auto& stresses = artifact.arrays["fields/stress"];
  // A node's first stress point has its number, and any further ones follow the nodes.
  std::vector<double> further_nodes;
  const fem::Quantity everywhere{.section = solid.structure.section,
                                 .kind = fem::Quantity::Kind::stress};
  constexpr Eigen::Index most_at_once = 16;
  for (Eigen::Index first = 0; first < nodal.cols(); first += most_at_once) {
    // A column of zeros gives round beams the same fibres in every pass.
    const auto count = std::min(most_at_once, nodal.cols() - first);
    fem::Vectors fields = solid.at_rest(1 + count);
    fields.rightCols(count) = nodal.middleCols(first, count);
    std::vector own(count, std::vector<double>(6 * nodes));
    std::vector<bool> seen(nodes);
    further_nodes.clear();
    fem::for_each_nodal_stress(
        solid, fields, everywhere, [&](int node, int, const fem::Stresses& stress) {
          if (seen[node]) further_nodes.push_back(node);
          const std::size_t point = seen[node] ? nodes + further_nodes.size() - 1 : node;
          seen[node] = true;
          for (int j = 0; j < count; ++j) {
            own[j].resize(6 * (nodes + further_nodes.size()));
            fem::Stress::Map(&own[j][6 * point]) = stress.col(1 + j);
          }
        });
    for (int j = 0; j < count; ++j) {
      std::ranges::copy(own[j], std::back_inserter(stresses.values));
      std::ranges::copy(nodal.col(first + j).head(3 * nodes),
                        std::back_inserter(displacements.values));
    }
  }
  stresses.shape = {shapes, nodes + further_nodes.size(), 6};
  if (!further_nodes.empty())
    artifact.arrays["fields/further_nodes"] = {{further_nodes.size()}, std::move(further_nodes)};
  auto sites = gauge_sites(solid);
  artifact.arrays["fields/sites"] = {{sites.size() / 6, 6}, std::move(sites)};
  add_grid(artifact, fem::grid_of(solid.mesh));
}

}  // namespace fieldcast::rom
