#include "fem/solid/section_cut.hpp"

#include <algorithm>
#include <numbers>

#include "fem/solid/loading.hpp"
#include "fem/solid/site.hpp"
#include "fem/solid/weights.hpp"

namespace fieldcast::fem {

SectionCut::SectionCut(const Quantity& quantity, const Solid& solid)
    : quantity_(quantity),
      solid_(solid),
      frame_{(*quantity.at)(solid.inputs)},
      normal_((*quantity.direction)(solid.inputs).normalized()),
      margin_(1e-9 * solid.frame.reach),
      cut_(readable_cells(quantity, solid)),
      motion_(solid.at_rest()) {
  const Mesh& mesh = solid.mesh;
  for (int c = 0; c < mesh.cells.size(); ++c) cut_[c] = cut_[c] && crosses(mesh.cells[c].nodes);
  const auto crossed = [&](const Joint& joint) {
    return joint.is_between() && crosses(joint.forces.nodes);
  };
  if (std::ranges::count(cut_, true) == 0 &&
      (quantity.region || std::ranges::none_of(solid.unknowns.joints(), crossed)))
    throw InputError(quantity.at->place(),
                     "and the normal give a plane that cuts nothing{}. Move it into the body. At "
                     "an end, let the normal point into the body.",
                     quantity.region ? " of the region" : "");
  for (const auto& body : solid.unknowns.bodies())
    if (crosses(body.nodes))
      throw InputError(quantity.at->place(),
                       "gives a plane that cuts the rigid coupling at {}, whose forces are not "
                       "known. Move the plane, or make that coupling distributed.",
                       to_text(body.frame.origin));

  const auto& layout = solid.layout();
  for (int slot = 0; slot < layout.size(); ++slot)
    if (is_beyond(mesh.points[layout.node_of(slot)]))
      motion_.block<3, 1>(3 * slot, 0) = layout.rigid_motion(slot, frame_).col(quantity.component);
  motion_ = solid.unknowns.admissible(motion_);
  correct_for_loads();
}

bool SectionCut::crosses(std::span<const int> nodes) const {
  const auto beyond = std::ranges::count_if(nodes, [&](int slot) {
    return is_beyond(solid_.mesh.points[solid_.layout().node_of(slot)]);
  });
  return beyond > 0 && beyond < std::ssize(nodes);
}

void SectionCut::correct_for_loads() {
  const Mesh& mesh = solid_.mesh;
  const auto samples = [](const Cell& cell) {
    return std::array{1, 200, 40, 12}[cell.element.dimension];
  };
  std::map<const Element*, std::shared_ptr<const Element>> fine;
  std::vector<bool> in_cut(mesh.points.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    for (const int node : cut_[c] ? mesh.cells[c].nodes : std::span<const int>())
      in_cut[node] = true;
  const auto element_for = [&](const Cell& cell) -> const Element* {
    if (!crosses(cell.nodes) ||
        !std::ranges::all_of(cell.nodes, [&](int node) { return in_cut[node]; }))
      return nullptr;
    if (cell.element.is_part()) return &cell.element;
    auto& own = fine[&cell.element];
    if (!own) own = cell.element.part(1 - 1e-9, cell.element.fine_quadrature(samples(cell)));
    return own.get();
  };
  const auto add = [&](const Cell& cell, const CellValues& values, int q, const Point& load) {
    const Point place = values.position(q);
    const double whole =
        values.weight(q) * load.dot(frame_.at(place).col(quantity_.component).head<3>());
    // A sample stands for a slice of the cell, which the plane may divide. Gauss's points are
    // furthest apart in the middle.
    const auto height_of = [&](int node) { return height(mesh.points[node]); };
    const auto ends = std::ranges::minmax(cell.nodes, {}, height_of);
    const double slice = std::numbers::pi *
                         std::sqrt(std::max(0.0, -height_of(ends.min) * height_of(ends.max))) /
                         (samples(cell) + 0.5);
    const double beyond = slice > margin_ && !cell.element.is_part()
                              ? std::clamp(0.5 + height(place) / slice, 0.0, 1.0)
                          : is_beyond(place) ? 1
                                             : 0;
    correction_ +=
        values.weight(q) *
            load.dot(motion_of(solid_.layout().displacement_on(cell, values.shapes(q)), motion_)) -
        beyond * whole;
    if (std::ranges::any_of(cell.nodes,
                            [&](int node) { return height(mesh.points[node]) < -margin_; }))
      correction_error_ += std::abs(whole) / (cell.element.is_part() ? 4 : 2 * samples(cell));
  };
  const auto& structure = solid_.structure;
  Loading(solid_, structure.loads, std::nullopt).for_each_traction(0, add, element_for);

  CellValues values;
  for (int c = 0; c < mesh.cells.size() && structure.has_body_force(); ++c) {
    if (!cut_[c]) continue;
    values.map({*element_for(mesh.cells[c]), mesh.cells[c].nodes}, mesh.points);
    for (int q = 0; q < values.size(); ++q) {
      const auto place = locals_at(values.position(q));
      const double mass = c < mesh.solid_count
                              ? (*solid_.material(c).density)(solid_.inputs, place)
                              : solid_.set_of(c).section(solid_.inputs, place).mass();
      add(mesh.cells[c], values, q, mass * structure.body_force(solid_.inputs, values.position(q)));
    }
  }
}

Vectors SectionCut::forces(const Vectors& displacements) const {
  return quantity_.region
             ? internal_forces(solid_, displacements, readable_cells(quantity_, solid_))
             : internal_forces(solid_, displacements);
}

double SectionCut::operator()(const Vectors& displacements) const {
  return motion_.col(0).dot(forces(displacements).col(0)) - correction_;
}

Eigen::VectorXd SectionCut::counted_cells() const {
  const Mesh& mesh = solid_.mesh;
  std::vector<bool> kinked(mesh.points.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    if (!cut_[c] && crosses(mesh.cells[c].nodes))
      for (const int node : mesh.cells[c].nodes) kinked[node] = true;
  Eigen::VectorXd counted(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c)
    counted[c] =
        std::ranges::any_of(mesh.cells[c].nodes, [&](int node) { return kinked[node]; }) ? 0 : 1;
  return counted;
}

Eigen::VectorXd SectionCut::doubts(const Vectors& displacements) const {
  const Mesh& mesh = solid_.mesh;
  Vectors others = internal_forces(solid_, displacements) - Loading(solid_).forces();
  if (const auto& gravity = solid_.structure.gravity)
    others += (all_weights(solid_) - own_weights(solid_)).lazyProduct((*gravity)(solid_.inputs));
  const auto count = static_cast<double>(std::ranges::count(cut_, true));
  Eigen::VectorXd doubts = Eigen::VectorXd::Zero(mesh.cells.size());
  for (int c = 0; c < mesh.cells.size(); ++c) {
    if (!cut_[c]) continue;
    doubts[c] = correction_error_ / count;
    for (const int slot : solid_.layout().slots(c)) {
      if (std::abs(height(mesh.points[solid_.layout().node_of(slot)])) <= margin_) continue;
      auto force = others.block<3, 1>(3 * slot, 0);
      doubts[c] +=
          std::abs(force.dot(solid_.layout().rigid_motion(slot, frame_).col(quantity_.component))) /
          4;
      force.setZero();
    }
  }
  return doubts;
}

}  // namespace fieldcast::fem
