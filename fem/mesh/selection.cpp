#include "fem/mesh/selection.hpp"

#include <algorithm>
#include <numeric>

#include "core/settings.hpp"
#include "core/units.hpp"
#include "fem/mesh/cavities.hpp"
#include "fem/mesh/coverage.hpp"
#include "fem/mesh/locator.hpp"
#include "fem/mesh/shell_edges.hpp"

namespace fieldcast::fem {
namespace {

std::vector<std::string> read_group_names(const Setting& setting) {
  std::vector<std::string> names;
  for (const auto& item : one_or_more(setting))
    names.push_back(item.is_text()
                        ? item.text()
                        : std::to_string(item.integer(1, std::numeric_limits<int>::max())));
  if (names.empty()) throw InputError(setting.place(), "is empty. Name a physical group.");
  return names;
}

/// A name may stand for groups of several dimensions: the highest in [least, most] is taken.
const Group& find_group(const Mesh& mesh, const std::string& name, int least, int most,
                        const Place& place) {
  const Group* best = nullptr;
  const Group* namesake = nullptr;
  const auto suits = [&](const Group& group) {
    return least <= group.dimension && group.dimension <= most;
  };
  for (auto [found, end] = mesh.groups_by_name.equal_range(name); found != end; ++found) {
    namesake = &mesh.groups[found->second];
    if (suits(*namesake) && (best == nullptr || namesake->dimension > best->dimension))
      best = namesake;
  }
  if (best != nullptr && !best->nodes.empty()) return *best;
  std::vector<std::string> choices;
  for (const auto& group : mesh.groups)
    if (suits(group) && !is_internal_group(group.name)) choices.push_back(group.name);
  constexpr std::size_t most_listed = 15;
  constexpr std::array kinds{"point", "curve", "surface", "volume"};
  const std::string kind = least == most ? kinds[most]
                           : most == 3   ? "volume, surface or curve"
                                         : "surface, curve or point";
  if (best == nullptr && namesake != nullptr)
    throw InputError(place, "'{}' is a physical {}. Name a physical {}.", name,
                     kinds[namesake->dimension], kind);
  if (best == nullptr)
    throw InputError(place, "the geometry has no physical {} '{}'. {}", kind, name,
                     choices.size() > most_listed ? "`fieldcast mesh` lists those that it has."
                     : !choices.empty()           ? suggest(name, choices)
                     : most == 3                  ? "It names no volumes: leave this key out."
                     : most == 1                  ? "It names none: add a Physical Curve."

                                 : "It names none: select with where = \"z < 1e-6\" or the like.");
  throw InputError(place,
                   "the physical {} '{}' is not part of the body's mesh. Embed it in the "
                   "body, or fragment the body with it.",
                   kinds[best->dimension], name);
}

std::string extent_of(const Mesh& mesh) {
  const auto box = bounding_box(mesh);
  return fmt::format("The body spans {} to {}.", to_text(box.min()), to_text(box.max()));
}

Cells faces_that(const Cells& faces, const auto& pass) {
  Cells passed;
  for (int f = 0; f < faces.size(); ++f)
    if (pass(faces[f])) passed.add(faces[f]);
  return passed;
}

/// Cells that are in several of the groups count once.
Cells boundary_of(const Mesh& mesh, const std::vector<std::string>& names, int least,
                  const Place& place, int most = 2) {
  Cells cells;
  FaceSet seen;
  for (const auto& name : names) {
    const auto& group = find_group(mesh, name, least, most, place);
    if (!cells.empty() && cells[0].element.dimension != group.dimension)
      throw InputError(place,
                       "mixes surfaces, curves and points. Give each kind an entry of its own.");
    for (int i = 0; i < group.boundary.size(); ++i)
      if (seen.insert(group.boundary[i])) cells.add(group.boundary[i]);
  }
  return cells;
}

/// The edges of shells whose nodes are all among the sorted `nodes`.
Cells shell_edges_among(const std::vector<int>& nodes, const Mesh& mesh) {
  const auto& line = Element::of(Shape::line, mesh.order);
  Cells lines;
  for (const auto& edge : shell_edges(mesh))
    if (const auto own = edge[0].nodes(mesh);
        std::ranges::all_of(own, [&](int node) { return std::ranges::binary_search(nodes, node); }))
      lines.add({line, std::span(own).first(line.size())});
  return lines;
}

std::vector<int> sorted_corners(const Cell& face) {
  return distinct({face.corners().begin(), face.corners().end()});
}

}  // namespace

bool is_group_number(const std::string& name) {
  return name.find_first_not_of("0123456789") == std::string::npos;
}

FaceSet::FaceSet(const Cells& faces) {
  for (int f = 0; f < faces.size(); ++f) insert(faces[f]);
}

bool FaceSet::insert(const Cell& face) { return corners_.insert(sorted_corners(face)).second; }

bool FaceSet::contains(const Cell& face) const { return corners_.contains(sorted_corners(face)); }

Selection::Selection(const Section& section, std::span<const Input> inputs) {
  const auto on = section.find("on");
  const auto where = section.find("where");
  if (on && where) throw InputError(where->place(), "stands beside 'on'. Keep one of the two.");
  if (where) {
    place_ = where->place();
    if (!where->is_text())
      throw InputError(place_, "is not text. Write a condition such as \"z < 1e-6\".");
    condition_.emplace(measured(*where, measures::length), inputs);
  } else if (on) {
    place_ = on->place();
    groups_ = read_group_names(*on);
  } else {
    throw InputError(section.place(),
                     "does not say where it acts. Add on = \"group\" or "
                     "where = \"z < 1e-6\".");
  }
  if (const auto except = section.find("except")) {
    exceptions_place_ = except->place();
    exceptions_ = read_group_names(*except);
  }
}

Selection Selection::of_other_side(const Setting& setting, std::span<const Input> inputs) {
  if (setting.is_section()) return {setting.section(), inputs};
  Selection selection;
  selection.place_ = setting.place();
  selection.groups_ = read_group_names(setting);
  return selection;
}

std::vector<int> Selection::nodes(const Mesh& mesh, std::span<const double> inputs) const {
  if (!exceptions_.empty()) return distinct(whole_faces(mesh, inputs).all_nodes());
  auto nodes =
      condition_ ? Coverage(*condition_, mesh, inputs, place_).nodes() : std::vector<int>();
  for (const auto& name : groups_) {
    const auto& more = find_group(mesh, name, 0, 2, place_).nodes;
    nodes.insert(nodes.end(), more.begin(), more.end());
  }
  if (nodes.empty()) throw InputError(place_, "holds at no node. Widen it. {}", extent_of(mesh));
  return distinct(std::move(nodes));
}

Cells Selection::faces_before_exceptions(const Mesh& mesh, std::span<const double> inputs,
                                         Sampling sampling) const {
  if (!condition_) return boundary_of(mesh, groups_, 2, place_);
  const Coverage coverage(*condition_, mesh, inputs, place_);
  return without_passed_cavities(coverage.faces(sampling), mesh,
                                 [&](const Point& point) { return coverage.holds_at(point); });
}

Cells Selection::faces(const Mesh& mesh, std::span<const double> inputs, Sampling sampling) const {
  auto faces = faces_before_exceptions(mesh, inputs, sampling);
  if (faces.empty())
    throw InputError(place_, "holds on no area of the surface. Widen it. {}", extent_of(mesh));
  if (exceptions_.empty()) return faces;
  const FaceSet excepted(boundary_of(mesh, exceptions_, 2, exceptions_place_));
  auto rest = faces_that(faces, [&](const Cell& face) { return !excepted.contains(face); });
  if (rest.empty()) throw InputError(exceptions_place_, "leaves no face. Name fewer surfaces.");
  return rest;
}

Cells Selection::whole_faces(const Mesh& mesh, std::span<const double> inputs) const {
  // A curved border along the mesh's edges still cuts slivers off the faces.
  auto whole =
      faces_that(faces(mesh, inputs), [](const Cell& face) { return face.element.share > 0.99; });
  if (whole.empty())
    throw InputError(place_, "holds on no whole face of the surface. Widen it. {}",
                     extent_of(mesh));
  return whole;
}

Cells Selection::faces_beyond_nodes(const Mesh& mesh, std::span<const double> inputs) const {
  if (!condition_) return {};
  const auto selected = nodes(mesh, inputs);
  return faces_that(
      exceptions_.empty() ? faces_before_exceptions(mesh, inputs) : faces(mesh, inputs),
      [&](const Cell& face) {
        return !std::ranges::all_of(
            face.nodes, [&](int node) { return std::ranges::binary_search(selected, node); });
      });
}

Cells Selection::lines_beyond_nodes(const Mesh& mesh, std::span<const double> inputs) const {
  if (!condition_ || mesh.first_line() == mesh.cells.size()) return {};
  return faces_that(Coverage(*condition_, mesh, inputs, place_).lines(),
                    [](const Cell& line) { return line.element.is_part(); });
}

Cells Selection::lines_where(const Mesh& mesh, std::span<const double> inputs) const {
  if (!mesh.has_members()) return {};
  const Coverage coverage(*condition_, mesh, inputs, place_);
  const auto nodes = coverage.nodes();
  // A short stub at a selected node is only the margin around that node.
  const double margin = 2 * widest_margin * bounding_box(mesh).diagonal().norm();
  Cells cut = coverage.lines();
  for (int i = 0; i < cut.size(); ++i)
    if (const auto& [element, ends] = cut[i];
        nodes.empty() || !element.is_part() ||
        element.share * (mesh.points[ends[1]] - mesh.points[ends[0]]).norm() > margin)
      return cut;
  return shell_edges_among(nodes, mesh);
}

Cells Selection::lines(const Mesh& mesh, std::span<const double> inputs) const {
  auto lines = condition_ ? lines_where(mesh, inputs) : boundary_of(mesh, groups_, 1, place_, 1);
  if (lines.empty())
    throw InputError(place_, "holds along no beam, rod or edge of a shell. Widen it. {}",
                     extent_of(mesh));
  return lines;
}

Cells Selection::boundary(const Mesh& mesh, std::span<const double> inputs) const {
  if (!exceptions_.empty()) return faces(mesh, inputs);
  if (!condition_) return boundary_of(mesh, groups_, 0, place_);
  auto faces = faces_before_exceptions(mesh, inputs);
  auto lines = lines_where(mesh, inputs);
  // Tiny cut faces are only the margin around a point or a line, provided that nodes lie there.
  if (!lines.empty() && mesh.solid_count == 0 &&
      faces_that(faces, [](const Cell& face) { return !face.element.is_part(); }).empty() &&
      measure_of(faces, mesh.points) <=
          2 * widest_margin * bounding_box(mesh).diagonal().norm() * measure_of(lines, mesh.points))
    return lines;
  for (int f = 0; f < faces.size(); ++f)
    if (faces[f].element.share > 1e-4) return faces;
  if (!lines.empty()) return lines;
  if (!faces.empty() && Coverage(*condition_, mesh, inputs, place_).nodes().empty()) return faces;
  Cells points;
  for (const int& node : nodes(mesh, inputs))
    points.add({Element::of(Shape::point, 1), {&node, 1}});
  return points;
}

Region::Region(const Section& section) : place_(section.place()) {
  if (const auto region = section.find("region")) {
    place_ = region->place();
    groups_ = read_group_names(*region);
  }
}

Region::Region(const Section& entry, int dimension)
    : place_(entry.place()), dimension_(dimension), least_dimension_(dimension) {
  if (dimension == 2 && !entry.find("on")) return;
  place_ = entry.at("on").place();
  groups_ = read_group_names(entry.at("on"));
}

Region Region::of_any_cells(const Section& section) {
  Region region(section);
  region.least_dimension_ = 1;
  return region;
}

std::vector<int> Region::cells(const Mesh& mesh) const {
  std::vector<int> cells(!whole_body() ? 0 : dimension_ == 3 ? mesh.solid_count : mesh.shell_count);
  std::iota(cells.begin(), cells.end(), dimension_ == 3 ? 0 : mesh.solid_count);
  for (const auto& name : groups_) {
    const auto& more = find_group(mesh, name, least_dimension_, dimension_, place_).cells;
    if (more.empty())
      throw InputError(
          place_, "'{}' has no cells of its own. Name a volume, or shells, beams or rods.", name);
    cells.insert(cells.end(), more.begin(), more.end());
  }
  return distinct(std::move(cells));
}

std::vector<int> assign_materials(const Mesh& mesh, std::span<const Region> regions,
                                  const Place& model) {
  std::vector<int> material(mesh.solid_count, -1);
  int fallback = -1;
  for (int m = 0; m < std::ssize(regions); ++m) {
    const auto claim = [&](int& owner) {
      if (owner >= 0)
        throw InputError(regions[m].place(),
                         "covers cells that the material on line {} has too. "
                         "Give each material a region of its own.",
                         regions[owner].place().line);
      owner = m;
    };
    if (regions[m].whole_body())
      claim(fallback);
    else
      for (const int cell : regions[m].cells(mesh)) claim(material[cell]);
  }
  for (int c = 0; c < mesh.solid_count; ++c) {
    if (material[c] < 0) material[c] = fallback;
    if (material[c] < 0)
      throw InputError(model,
                       "the cell at {} has no material. Add a [[model.materials]] for its "
                       "region, or one with no region for the rest of the body.",
                       to_text(centre_of(mesh.cells[c], mesh.points)));
  }
  return material;
}

}  // namespace fieldcast::fem
