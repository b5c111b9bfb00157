#include "fem/solid/site.hpp"

#include <algorithm>

#include "fem/solid/elements/elements.hpp"

namespace fieldcast::fem {
namespace {

/// Finds the other cells at a site, which must all be continuations of its own.
void find_others(Site& site, const Quantity& quantity, const Solid& solid, const Locator& locator,
                 std::vector<bool> readable) {
  const Mesh& mesh = solid.mesh;
  const int home = site.location.cell;
  const Point& point = site.location.nearest;
  const Cell cell = mesh.cells[home];
  const double reach = 1e-7 * (mesh.points[cell.nodes[1]] - mesh.points[cell.nodes[0]]).norm();
  Elements elements(solid);
  const auto direction = [&](const Location& place) -> Point {
    return elements.member_at(place.cell)
        .axes(place.shapes)
        .col(cell.element.dimension == 1 ? 0 : 2);
  };
  for (int last = home;; last = site.others.back().cell) {
    readable[last] = false;
    const auto other = locator.nearest(
        point, [&](int c) { return readable[c] && std::max(c, home) >= mesh.solid_count; }, reach);
    if (other.cell < 0) return;
    const bool is_rod = home >= mesh.solid_count && !solid.set_of(home).rotates();
    const bool continues =
        std::min(home, other.cell) >= mesh.solid_count &&
        solid.layout().set_of(other.cell) == solid.layout().set_of(home) &&
        (is_rod ? std::ranges::any_of(mesh.cells[other.cell].nodes,
                                      [&](int node) {
                                        return std::ranges::count(cell.nodes, node) > 0 &&
                                               solid.unknowns.is_within_rod(node);
                                      })
                : direction(other).dot(direction(site.location)) > 0.9);
    if (!continues)
      throw InputError(quantity.at->place(),
                       "is a joint or a crossing, where each member or solid has its own stress. "
                       "Name one of them as the `region`, or give a point that lies in only one.");
    site.others.push_back(other);
  }
}

/// Throws InputError if a site lies between two parts that can move apart.
void refuse_two_sides(const Site& site, const Quantity& quantity, const Solid& solid,
                      const Locator& locator, const std::vector<bool>& readable) {
  const Mesh& mesh = solid.mesh;
  const auto home = mesh.cells[site.location.cell].nodes;
  int nearest = 0;
  site.location.shapes.maxCoeff(&nearest);
  const auto is_apart = [&](int c) {
    return readable[c] &&
           std::ranges::find_first_of(mesh.cells[c].nodes, home) == mesh.cells[c].nodes.end();
  };
  const double reach = 1e-7 * (mesh.points[home[1]] - mesh.points[home[0]]).norm();
  if ((solid.structure.ties.empty() || !solid.unknowns.constrained(home[nearest]).all()) &&
      locator.nearest(site.location.nearest, is_apart, reach).cell >= 0)
    throw InputError(quantity.at->place(),
                     "lies on two parts that are not bonded there. Name one of them as the "
                     "`region`, or give a point that lies in only one.");
}

}  // namespace

NodalLayout::Weights Site::motion(const NodalLayout& layout, bool turning) const {
  if (node >= 0) return {{turning ? layout.rotation(node) : node, Block::Identity()}};
  if (turning) return layout.rotation_in(location.cell, location.shapes);
  return layout.displacement_in(location.cell, location.shapes,
                                fibre ? location.beyond : Point::Zero());
}

std::vector<bool> readable_cells(const Quantity& quantity, const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  std::vector<bool> readable(mesh.cells.size(), !quantity.region);
  if (quantity.region)
    for (const int c : quantity.region->cells(mesh)) readable[c] = true;
  const auto keep = [&](std::string_view what, const auto& suits) {
    for (int c = 0; c < mesh.cells.size(); ++c)
      readable[c] = readable[c] && c >= mesh.solid_count && suits(c);
    if (std::find(readable.begin(), readable.end(), true) == readable.end())
      throw InputError(quantity.section.place(),
                       "needs {}, and {} has none. Ask for another quantity.", what,
                       quantity.region ? "its region" : "the structure");
  };
  if (quantity.of_section && quantity.kind == Quantity::Kind::stress)
    keep("a beam or a rod", [&](int c) { return c >= mesh.first_line(); });
  else if (quantity.of_section)
    keep("a shell or a beam", [&](int c) { return solid.set_of(c).rotates(); });
  else if (quantity.face || quantity.ply)
    keep(quantity.ply ? "a shell with that many plies" : "a shell", [&](int c) {
      return c < mesh.first_line() &&
             quantity.ply.value_or(0) < std::ssize(solid.set_of(c).materials);
    });
  return readable;
}

void for_each_read_motion(const Quantity& quantity, const Solid& solid,
                          const std::function<void(int, int, int)>& visit) {
  const auto& layout = solid.layout();
  const auto readable = readable_cells(quantity, solid);
  std::vector<bool> seen(layout.size());
  for (int c = 0; c < solid.mesh.cells.size(); ++c) {
    const auto nodes = solid.mesh.cells[c].nodes;
    for (std::size_t a = 0; a < nodes.size() && readable[c]; ++a) {
      const int slot = layout.slots(c)[quantity.of_section ? nodes.size() + a : a];
      if (!seen[slot]) visit(nodes[a], c, slot);
      seen[slot] = true;
    }
  }
  for (const int node : solid.mesh.free_nodes)
    if (const int slot = quantity.of_section ? layout.rotation(node) : node;
        slot >= 0 && !quantity.region)
      visit(node, 0, slot);
}

Site locate(const Quantity& quantity, const Solid& solid, const Locator& locator) {
  const Point point = (*quantity.at)(solid.inputs);
  if (quantity.on) {
    const int node = quantity.on->nodes(solid.mesh, solid.inputs)[0];
    if (quantity.of_section && solid.layout().rotation(node) < 0)
      throw InputError(quantity.section.place(),
                       "is at a node that has no rotations. Ask for a displacement.");
    return {.location = locator.nearest(point), .node = node};
  }
  const auto readable = readable_cells(quantity, solid);
  Site site{locator.nearest(point, [&](int c) { return readable[c]; })};
  const auto& [cell, shapes, nearest, beyond] = site.location;
  if (cell >= solid.mesh.solid_count)
    site.fibre = Elements(solid).member_at(cell).fibre_at(shapes, beyond);
  if (!site.fibre && !locator.is_within(site.location))
    throw InputError(quantity.at->place(),
                     "{} is {:.3g} outside {}, which comes nearest at about {}. Give a point in "
                     "the body, in the study's unit of length.",
                     to_text(point), beyond.norm(),
                     std::find(readable.begin(), readable.end(), false) == readable.end()
                         ? "the body"
                         : "the part that has this quantity",
                     to_text(nearest));
  if (const auto bonded = solid.structure.section.find("bonded"); bonded && !bonded->flag())
    refuse_two_sides(site, quantity, solid, locator, readable);
  if (quantity.kind != Quantity::Kind::stress || !solid.mesh.has_members()) return site;
  if (cell >= solid.mesh.solid_count && !quantity.of_section) solid.set_of(cell).require_stresses();
  if (quantity.face || quantity.ply) site.fibre.reset();
  find_others(site, quantity, solid, locator, readable);
  return site;
}

Site site_at_node(const Mesh& mesh, int cell, int node) {
  const auto nodes = mesh.cells[cell].nodes;
  if (std::ranges::count(nodes, node) == 0)
    return {.location = site_at_node(mesh, cell, nodes[0]).location, .node = node};
  return {{cell,
           Eigen::VectorXd::Unit(std::ssize(nodes), std::ranges::find(nodes, node) - nodes.begin()),
           mesh.points[node]}};
}

std::vector<Fibre> fibres_for(const Quantity& quantity, const MemberElement& member,
                              const Eigen::VectorXd& shapes) {
  if (quantity.of_section) return {{}};
  auto fibres = member.critical_fibres(shapes);
  if (quantity.ply)
    std::erase_if(fibres, [&](const Fibre& fibre) { return fibre.ply != *quantity.ply; });
  if (!quantity.face) return fibres;
  // A shell's fibres run from the top down.
  return {fibres[(1 - *quantity.face) * (fibres.size() - 1) / 2]};
}

}  // namespace fieldcast::fem
