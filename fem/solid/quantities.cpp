#include "fem/solid/quantities.hpp"

#include <algorithm>

#include "core/strain.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {
namespace {

using Kind = Quantity::Kind;

struct KnownQuantity {
  std::string name;
  Kind kind;
  int component;
  Measure measure;
};

std::vector<KnownQuantity> known_quantities() {
  std::vector<KnownQuantity> known{
      {"mass", Kind::mass, 0, measures::mass},
      {"frequency", Kind::frequency, 0, measures::frequency},
      {"displacement", Kind::displacement, Quantity::magnitude, measures::length},
      {"acceleration", Kind::acceleration, Quantity::magnitude, measures::acceleration},
      {"von_mises", Kind::stress, Quantity::magnitude, measures::stress},
      {"strain", Kind::stress, 0, measures::ratio}};
  for (int i = 0; i < 3; ++i) {
    const char axis = "xyz"[i];
    const char next = "xyz"[(i + 1) % 3];
    known.push_back(
        {fmt::format("displacement_{}", axis), Kind::displacement, i, measures::length});
    known.push_back(
        {fmt::format("acceleration_{}", axis), Kind::acceleration, i, measures::acceleration});
    known.push_back({fmt::format("stress_{}{}", axis, axis), Kind::stress, i, measures::stress});
    known.push_back(
        {fmt::format("stress_{}{}", axis, next), Kind::stress, 3 + i, measures::stress});
    known.push_back(
        {fmt::format("stress_{}{}", next, axis), Kind::stress, 3 + i, measures::stress});
    known.push_back({fmt::format("reaction_{}", axis), Kind::reaction, i, measures::force});
    known.push_back(
        {fmt::format("reaction_moment_{}", axis), Kind::reaction, 3 + i, measures::moment});
  }
  return known;
}

/// Reads the nodal value of largest magnitude, with its sign.
OutputReader extreme_gauge(const Quantity& quantity, const Solid& solid) {
  return [&](const Vectors& u) {
    const Eigen::VectorXd values = nodal_values(quantity, solid, u);
    return *std::max_element(values.begin(), values.end(),
                             [](double a, double b) { return std::abs(a) < std::abs(b); });
  };
}

/// Throws InputError if a member meets another, or a solid, at the point: each has its own stress.
void require_one_stress(const Solid& solid, const Locator& locator, const Location& location,
                        const Place& place) {
  const Mesh& mesh = solid.mesh;
  if (!mesh.has_members()) return;
  const auto is_inner = [&](int node) {
    return std::ranges::count(solid.unknowns.constraints(), node, &NodeConstraint::node) > 0;
  };
  const auto has_own_stress = [&](int cell) {
    return cell != location.cell && std::max(cell, location.cell) >= mesh.solid_count &&
           std::ranges::none_of(mesh.cells[cell].nodes, [&](int node) {
             return std::ranges::count(mesh.cells[location.cell].nodes, node) > 0 && is_inner(node);
           });
  };
  if (locator.holds(location.nearest, has_own_stress))
    throw InputError(place,
                     "is a joint or a crossing, where each member or solid has its own stress. "
                     "Give a point that lies in only one of them.");
}

OutputReader point_gauge(const Quantity& quantity, const Solid& solid, const Locator& locator) {
  const auto location = locator.find((*quantity.at)(solid.inputs), quantity.at->place());
  if (quantity.kind == Kind::stress)
    require_one_stress(solid, locator, location, quantity.at->place());
  if (quantity.direction)
    return
        [weights = strain_weights_of(quantity, solid, location),
         gauge = StressGauge(solid, location)](const Vectors& u) { return gauge(u).dot(weights); };
  if (quantity.kind == Kind::stress)
    return [&, gauge = StressGauge(solid, location)](const Vectors& u) {
      return stress_part(gauge(u), quantity.component);
    };
  return [&, location](const Vectors& u) {
    const std::span displacements(reinterpret_cast<const Point*>(u.data()),
                                  solid.mesh.points.size());
    return part_of(interpolate(solid.mesh.cells[location.cell], location.shapes, displacements),
                   quantity.component);
  };
}

/// The faces, lines and points on which foundations and distributed springs act.
Cells sprung_cells(const Solid& solid) {
  Cells sprung;
  const auto add = [&](const Cells& cells) {
    for (int c = 0; c < cells.size(); ++c) sprung.add(cells[c]);
  };
  for (const auto& surface_term : solid.structure.surface_terms)
    if (surface_term.kind() == SurfaceTerm::Kind::foundation)
      add(surface_term.faces(solid.mesh, solid.inputs));
  for (const auto& joint : solid.unknowns.joints())
    if (!(joint.stiffness + joint.holding).isZero(0)) add(joint.cells);
  return sprung;
}

std::vector<int> reacting_nodes(const Solid& solid) {
  auto nodes = sprung_cells(solid).all_nodes();
  for (int node = 0; node < solid.mesh.node_count(); ++node)
    if (solid.unknowns.plain(node) < 0) nodes.push_back(node);
  return nodes;
}

/// Springs on a cut face load all of its nodes, even those outside the selection.
std::vector<int> nodes_reacting_on(const Selection& selection, const Solid& solid) {
  const Cells sprung = sprung_cells(solid);
  std::vector<int> nodes;
  const Cells chosen = selection.boundary(solid.mesh, solid.inputs);
  const FaceSet known(chosen);
  for (int c = 0; c < sprung.size(); ++c)
    if (known.contains(sprung[c]) && sprung[c].element.is_part())
      for (const int node : sprung[c].nodes)
        if (solid.unknowns.plain(node) >= 0) nodes.push_back(node);
  // A patch that is smaller than a face may contain no node.
  try {
    std::ranges::copy(selection.nodes(solid.mesh, solid.inputs), std::back_inserter(nodes));
  } catch (const InputError&) {
    if (nodes.empty()) throw;
  }
  return nodes;
}

/// Reads the force or moment that the supports and springs exert on the body.
OutputReader reaction_gauge(const Quantity& quantity, const Solid& solid) {
  return [&, motion = reaction_motion(quantity, solid)](const Vectors& u) {
    return motion.col(0).dot((internal_forces(solid, u) - Loading(solid).forces()).col(0));
  };
}

}  // namespace

double part_of(const Point& displacement, int component) {
  return component == Quantity::magnitude ? displacement.norm() : displacement[component];
}

double stress_part(const Stress& stress, int component) {
  return component == Quantity::magnitude ? von_mises(stress) : stress[component];
}

Eigen::VectorXd nodal_values(const Quantity& quantity, const Solid& solid,
                             const Vectors& displacements) {
  const bool moves = quantity.kind != Kind::stress;
  const RowMatrix stresses = moves ? RowMatrix() : nodal_stresses(solid, displacements);
  Eigen::VectorXd values(solid.mesh.node_count());
  for (int node = 0; node < values.size(); ++node)
    values[node] = moves ? part_of(displacements.block<3, 1>(3 * node, 0), quantity.component)
                         : stress_part(stresses.row(node), quantity.component);
  return values;
}

Stress strain_weights_of(const Quantity& quantity, const Solid& solid, const Location& location) {
  const Point direction = (*quantity.direction)(solid.inputs);
  if (direction.isZero(0))
    throw InputError(quantity.direction->place(), "has no length. Give one, such as [0, 0, 1].");
  const Point unit = direction.normalized();
  const auto& material = solid.material(location.cell);
  return Stress::Map(
      strain_weights({unit.x(), unit.y(), unit.z()},
                     material.youngs_modulus(solid.inputs, locals_at(location.nearest)),
                     material.poisson_ratio(solid.inputs, locals_at(location.nearest)))
          .data());
}

Vectors reaction_motion(const Quantity& quantity, const Solid& solid) {
  const auto nodes = quantity.on ? nodes_reacting_on(*quantity.on, solid) : reacting_nodes(solid);
  const Point about = quantity.at ? (*quantity.at)(solid.inputs) : Point::Zero();
  Vectors motion = Vectors::Zero(3 * solid.mesh.node_count(), 1);
  for (const int node : nodes)
    motion.block<3, 1>(3 * node, 0) =
        shift(solid.mesh.points[node] - about).col(quantity.component).head<3>();
  // The masters of a constrained node carry its loads, wherever no support does.
  for (const auto& constraint : solid.unknowns.constraints())
    for (int i = 0; i < 3; ++i) {
      if (solid.unknowns.fixed(constraint.node)[i]) continue;
      double& own = motion(3 * constraint.node + i, 0) = 0;
      for (const auto& [master, weight] : constraint.masters)
        own += weight * motion(3 * master + i, 0);
    }
  return motion;
}

std::vector<Quantity> read_quantities(const Study& study, const Structure& structure,
                                      std::initializer_list<Kind> kinds) {
  const auto known = known_quantities();
  std::vector<std::string> names;
  for (const auto& entry : known)
    if (std::ranges::count(kinds, entry.kind) > 0) names.push_back(entry.name);

  std::vector<Quantity> quantities;
  const auto outputs = study.root.find("outputs");
  if (!outputs) return quantities;
  for (const auto& [name, setting] : outputs->section().entries()) {
    const auto section = setting.section();
    const auto& entry =
        *std::ranges::find(known, section.at("quantity").choice(names), &KnownQuantity::name);
    const auto unit = entry.name == "strain"
                          ? fmt::format("{0}/{0}", study.units.symbol(measures::length))
                          : study.units.symbol(entry.measure);
    auto& quantity =
        quantities.emplace_back(Quantity{{name, unit}, section, entry.kind, entry.component});
    if (entry.kind == Kind::mass) structure.require_density("the mass output");
    if (entry.kind == Kind::displacement || entry.kind == Kind::acceleration ||
        entry.kind == Kind::stress)
      if (const auto at = section.find("at"))
        quantity.at.emplace(measured(*at, measures::length), study.inputs);
    if (entry.name == "strain") {
      quantity.at.emplace(measured(section.at("at"), measures::length), study.inputs);
      quantity.direction.emplace(section.at("direction"), study.inputs);
    }
    if (entry.kind != Kind::reaction) continue;
    if (section.find("on") || section.find("where")) quantity.on.emplace(section, study.inputs);
    if (const auto about = entry.component >= 3 ? section.find("about") : std::nullopt)
      quantity.at.emplace(measured(*about, measures::length), study.inputs);
  }
  return quantities;
}

Effects effects_of(std::size_t input, const Structure& structure,
                   std::span<const Quantity> quantities) {
  auto effects = structure.effects(input);
  const auto uses = [&](const auto& value) { return value && value->uses_input(input); };
  for (const auto& quantity : quantities)
    effects.add_if(uses(quantity.at) || uses(quantity.direction) || uses(quantity.on),
                   Effect::gauge);
  return effects;
}

std::vector<Output> outputs_of(std::span<const Quantity> quantities) {
  std::vector<Output> outputs;
  for (const auto& quantity : quantities) outputs.push_back(quantity.output);
  return outputs;
}

std::vector<OutputReader> make_gauges(std::span<const Quantity> quantities, const Solid& solid) {
  std::optional<Locator> locator;
  const auto make = [&](const Quantity& quantity) -> OutputReader {
    if (quantity.kind == Kind::frequency) return {};
    if (quantity.kind == Kind::mass)
      return [&](const Vectors&) { return nodal_masses(solid).sum(); };
    if (quantity.kind == Kind::reaction) return reaction_gauge(quantity, solid);
    if (!quantity.at) return extreme_gauge(quantity, solid);
    return point_gauge(quantity, solid, locator ? *locator : locator.emplace(solid.mesh));
  };
  std::vector<OutputReader> gauges;
  std::ranges::transform(quantities, std::back_inserter(gauges), make);
  return gauges;
}

std::vector<Field> fields_of(const Solid& solid, const Vectors& displacements) {
  const RowMatrix stresses = nodal_stresses(solid, displacements);
  std::vector<Field> fields{
      {"displacement", 3, {displacements.data(), displacements.data() + displacements.size()}},
      {"stress", 6, {stresses.data(), stresses.data() + stresses.size()}},
      {"von_mises", 1, {}}};
  for (int node = 0; node < stresses.rows(); ++node)
    fields[2].values.push_back(von_mises(stresses.row(node)));
  return fields;
}

std::vector<Field> placed_fields_of(const Solid& solid, const Vectors& displacements) {
  auto fields = fields_of(solid, displacements);
  fields.insert(fields.begin(), position_field(solid.mesh));
  return fields;
}

}  // namespace fieldcast::fem
