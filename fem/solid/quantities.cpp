#include "fem/solid/quantities.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "fem/solid/elements/elements.hpp"
#include "fem/solid/loading.hpp"
#include "fem/solid/section_cut.hpp"
#include "fem/solid/weights.hpp"

namespace fieldcast::fem {
namespace {

OutputReader extreme_gauge(const Quantity& quantity, const Solid& solid) {
  static_cast<void>(readable_cells(quantity, solid));
  return [&](const Vectors& u) {
    const auto nodal = nodal_values(quantity, solid, u);
    return nodal.values[nodal.extreme(quantity)];
  };
}

OutputReader energy_gauge(const Quantity& quantity, const Solid& solid) {
  return [&, chosen = readable_cells(quantity, solid)](const Vectors& u) {
    Elements elements(solid);
    double sum = 0;
    for (int c = solid.cell_share.first(); c < solid.cell_share.last(); ++c)
      if (chosen[c]) sum += elements.at(c).twice_energy(u) / 2;
    return solid.cell_share.sum(sum);
  };
}

OutputReader point_gauge(const Quantity& quantity, const Solid& solid, const Locator& locator) {
  const auto site = locate(quantity, solid, locator);
  if (quantity.kind == Quantity::Kind::stress) {
    const StressGauge gauge(quantity, solid, site);
    if (quantity.direction) static_cast<void>(gauge(solid.at_rest()));
    return [gauge](const Vectors& u) { return gauge(u).value; };
  }
  return [&, weights = site.motion(solid.layout(), quantity.of_section)](const Vectors& u) {
    return part_of(motion_of(weights, u), quantity.component);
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
      add(surface_term.cells(solid.mesh, solid.inputs));
  for (const auto& joint : solid.unknowns.joints())
    if (!joint.is_between() && !(joint.stiffness + joint.holding).isZero(0)) add(joint.cells);
  return sprung;
}

std::vector<int> reacting_nodes(const Solid& solid) {
  auto nodes = sprung_cells(solid).all_nodes();
  for (int slot = 0; slot < solid.layout().size(); ++slot)
    if (solid.unknowns.plain(slot) < 0) nodes.push_back(solid.layout().node_of(slot));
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

/// Gives a linked rigid body the one rigid motion that follows the `motion` of its supports and
/// springs, since they react to the forces at all of its nodes.
void move_link(const RigidBody& body, const Selection& selection, const Solid& solid,
               Vectors& motion) {
  const auto& layout = solid.layout();
  std::vector<double> rows;  // Of the body's six motions, and then the wanted value.
  const auto add = [&](const Eigen::Matrix<double, 1, 6>& row, double wanted) {
    if (row.isZero(0)) return;
    for (const double value : row) rows.push_back(value / row.norm());
    rows.push_back(wanted / row.norm());
  };
  for (const int slot : body.slots)
    for (int i = 0; i < 3; ++i)
      if (solid.unknowns.fixed(slot)[i])
        add(layout.rigid_motion(slot, body.frame).row(i), motion(3 * slot + i, 0));
  for (const auto& attachment : body.attachments) {
    const Vector6 own = shift(attachment.point - attachment.spread.centroid()) *
                        mean_motion(attachment.spread.forces(attachment.cells, layout), motion);
    for (const Matrix6& held : {attachment.fixed, attachment.stiffness})
      for (int i = 0; i < 6; ++i)
        add(held.row(i) * body.frame.at(attachment.point), held.row(i).dot(own));
  }
  if (rows.empty()) return;
  const auto system = RowMatrix::Map(rows.data(), std::ssize(rows) / 7, 7);
  const Eigen::MatrixXd matrix = system.leftCols<6>();
  const Eigen::VectorXd rigid =
      matrix.completeOrthogonalDecomposition().solve(Eigen::VectorXd(system.col(6)));
  if ((matrix * rigid - system.col(6)).norm() > 1e-6 * system.col(6).norm())
    throw InputError(selection.place(),
                     "shares a rigid link with another support or spring, and their reactions "
                     "cannot be told apart. Name them together, or use a distributed link.");
  for (const int slot : body.slots)
    motion.block<3, 1>(3 * slot, 0) = layout.rigid_motion(slot, body.frame) * rigid;
}

/// Reads the force or moment that the supports and springs exert on the body.
OutputReader reaction_gauge(const Quantity& quantity, const Solid& solid) {
  if (quantity.is_cut()) return SectionCut(quantity, solid);
  if (quantity.bolt != nullptr)
    return [&, &joint = joint_of_bolt(quantity, solid)](const Vectors& u) {
      return bolt_part(quantity, joint, joint_load(solid, joint, u));
    };
  return [&, motion = reaction_motion(quantity, solid)](const Vectors& u) {
    return motion.col(0).dot((internal_forces(solid, u) - Loading(solid).forces()).col(0));
  };
}

}  // namespace

int NodalValues::extreme(const Quantity& quantity) const {
  int found = 0;
  for (int node = 1; node < values.size(); ++node)
    if (cells[node] >= 0 &&
        (cells[found] < 0 || quantity.severity(values[node]) > quantity.severity(values[found])))
      found = node;
  return found;
}

NodalValues nodal_values(const Quantity& quantity, const Solid& solid,
                         const Vectors& displacements) {
  const Mesh& mesh = solid.mesh;
  NodalValues result{Eigen::VectorXd::Zero(mesh.node_count())};
  if (quantity.kind == Quantity::Kind::stress) {
    auto [rows, cells] = nodal_stresses(solid, displacements, quantity);
    for (int node = 0; node < mesh.node_count(); ++node)
      result.values[node] = stress_part(rows.row(node), quantity.component);
    result.cells = std::move(cells);
    return result;
  }
  result.cells.resize(mesh.points.size(), -1);
  for_each_read_motion(quantity, solid, [&](int node, int cell, int slot) {
    const double value = part_of(displacements.block<3, 1>(3 * slot, 0), quantity.component);
    if (std::abs(value) < std::abs(result.values[node])) return;
    result.values[node] = value;
    result.cells[node] = cell;
  });
  return result;
}

double yield_ratio(const Solid& solid, const Vectors& displacements) {
  return nodal_values(yield_ratio_of(solid.structure), solid, displacements).values.maxCoeff();
}

const Joint& joint_of_bolt(const Quantity& quantity, const Solid& solid) {
  return *std::ranges::find(solid.unknowns.joints(), quantity.bolt, &Joint::source);
}

double bolt_part(const Quantity& quantity, const Joint& joint, const Vector6& load) {
  const Point axis = joint.span.normalized();
  return quantity.component == Quantity::magnitude ? axis.cross(load.head<3>()).norm()
                                                   : -axis.dot(load.head<3>());
}

Vectors reaction_motion(const Quantity& quantity, const Solid& solid) {
  const auto& layout = solid.layout();
  std::vector<bool> moves(solid.mesh.points.size());
  for (const int node :
       quantity.on ? nodes_reacting_on(*quantity.on, solid) : reacting_nodes(solid))
    moves[node] = true;
  const RigidFrame frame{quantity.at ? (*quantity.at)(solid.inputs) : Point::Zero()};
  Vectors motion = solid.at_rest();
  for (int slot = 0; slot < layout.size(); ++slot)
    if (moves[layout.node_of(slot)])
      motion.block<3, 1>(3 * slot, 0) = layout.rigid_motion(slot, frame).col(quantity.component);
  for (const auto& body : solid.unknowns.bodies())
    if (quantity.on && std::ranges::any_of(solid.structure.attachments, [&](const auto& each) {
          return each.is_link() && each.rigid() &&
                 std::ranges::binary_search(body.nodes,
                                            each.on().nodes(solid.mesh, solid.inputs)[0]);
        }))
      move_link(body, *quantity.on, solid, motion);
  return solid.unknowns.admissible(motion);
}

std::vector<OutputReader> make_gauges(std::span<const Quantity> quantities, const Solid& solid) {
  std::optional<Locator> locator;
  const auto make = [&](const Quantity& quantity) -> OutputReader {
    if (quantity.kind == Quantity::Kind::frequency || quantity.kind == Quantity::Kind::load_factor)
      return {};
    if (quantity.kind == Quantity::Kind::energy) return energy_gauge(quantity, solid);
    if (quantity.kind == Quantity::Kind::mass && quantity.region)
      return [&, chosen = readable_cells(quantity, solid)](const Vectors&) {
        return own_mass(solid, chosen);
      };
    if (quantity.kind == Quantity::Kind::mass)
      return [&](const Vectors&) { return own_mass(solid); };
    if (quantity.kind == Quantity::Kind::reaction) return reaction_gauge(quantity, solid);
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
      {"displacement", 3, {displacements.data(), displacements.data() + 3 * stresses.rows()}},
      {"stress", 6, {stresses.data(), stresses.data() + stresses.size()}},
      {"von_mises", 1, {}}};
  for (int node = 0; node < stresses.rows(); ++node)
    fields[2].values.push_back(von_mises(stresses.row(node)));
  if (solid.layout().size() == solid.mesh.node_count()) return fields;

  auto& rotations = fields.emplace_back(Field{"rotation", 3}).values;
  for (int node = 0; node < stresses.rows(); ++node)
    for (int i = 0, slot = solid.layout().rotation(node); i < 3; ++i)
      rotations.push_back(slot < 0 ? 0 : displacements(3 * slot + i, 0));
  if (solid.mesh.shell_count == 0) return fields;
  for (const int face : {1, -1}) {
    const RowMatrix own = nodal_stresses(solid, displacements, face);
    fields.push_back(
        {face > 0 ? "stress_top" : "stress_bottom", 6, {own.data(), own.data() + own.size()}});
  }
  return fields;
}

std::vector<Field> shape_fields(const Solid& solid, const Vectors& shapes) {
  std::vector<Field> fields;
  fields.reserve(shapes.cols());
  for (int j = 0; j < shapes.cols(); ++j) {
    const auto moves = shapes.col(j).head(3 * solid.mesh.node_count());
    fields.push_back({fmt::format("mode_{}", j + 1), 3, {moves.begin(), moves.end()}});
  }
  return fields;
}

std::vector<Field> placed_fields_of(const Solid& solid, const Vectors& displacements) {
  auto fields = fields_of(solid, displacements);
  fields.insert(fields.begin(), position_field(solid.mesh));
  return fields;
}

}  // namespace fieldcast::fem
