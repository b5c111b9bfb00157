#include "fem/solid/mechanism.hpp"

#include <algorithm>
#include <map>

#include "fem/mesh/disjoint_sets.hpp"

namespace fieldcast::fem {
namespace {

/// A structure's kinematics, as rigid links and the equations between them. A link is a solid part,
/// a rigid body, or some shells and beams that share rotations. Stiffness plays no part in it, so
/// that slenderness cannot pass for a mechanism.
class Linkage {
 public:
  explicit Linkage(const Solid& solid)
      : solid_(solid), layout_(solid.layout()), link_of_(layout_.size(), -1) {
    const Mesh& mesh = solid.mesh;
    DisjointSets bending(layout_.size());
    for (int c = mesh.solid_count; c < mesh.cells.size(); ++c)
      for (const int slot : rotations_of(c)) bending.join(slot, rotations_of(c)[0]);
    std::map<int, std::vector<int>> links;  // By part, or else by the lowest rotation.
    for (int c = 0; c < mesh.cells.size(); ++c) {
      if (c >= mesh.solid_count && rotations_of(c).empty()) continue;
      auto& slots = links[c < mesh.solid_count ? -1 - mesh.part_of_cell[c]
                                               : bending.root(rotations_of(c)[0])];
      slots.insert(slots.end(), layout_.slots(c).begin(), layout_.slots(c).end());
    }
    for (auto& [key, slots] : links) add_link(distinct(std::move(slots)), Matrix6::Identity(), {});
    for (const auto& body : solid.unknowns.bodies()) add_link(body.slots, body.freedom, body.frame);
    for (int slot = 0; slot < layout_.size(); ++slot)
      if (link_of_[slot] < 0) link_of_[slot] = -2 - add_blocks(slot, Point::Ones());
  }

  void add(const Equation& equation) {
    Row row;
    double whole = 0;
    for (const auto& [slot, coefficient] : equation.terms)
      whole += add_motion(slot, link_of_[slot], coefficient, row);
    add_row(row, equation.slack * whole);
  }

  /// A slot that can move, and the direction in which it mostly does. Inverse iteration with a tiny
  /// shift finds it.
  [[nodiscard]] std::optional<std::pair<int, Point>> find_motion() {
    constexpr double shift = 1e-13;
    const auto count = static_cast<int>(homes_.size());
    const Partition all(MPI_COMM_SELF, count);
    Eigen::VectorXd scales(3 * count);
    for (int block = 0; block < count; ++block) {
      Block& diagonal = entry(block, block);
      scales.segment<3>(3 * block) = std::max(diagonal.trace(), 1.0) * used_[block];
      diagonal.diagonal() += shift * scales.segment<3>(3 * block);
    }
    for (const int pin : choose_pins(rigid_motions() * solid_.free_motions, all))
      entry(pin / 3, pin / 3)(pin % 3, pin % 3) += scales[pin];
    BlockMatrix matrix;
    for (const auto& [place, block] : gram_) {
      if (place.first > matrix.rows()) matrix.pattern.end_list();
      matrix.pattern.items.push_back(place.second);
      matrix.blocks.push_back(block);
    }
    matrix.pattern.end_list();
    const auto inverse = coarse_cholesky({matrix, all});

    Vectors motion = all.noise(1);
    double growth = 0;
    for (int step = 0; step < 4; ++step) {
      motion /= std::sqrt(scales.dot(motion.col(0).cwiseAbs2()));
      const Vectors loads = scales.asDiagonal() * motion;
      inverse->apply(loads, motion);
      growth = loads.col(0).dot(motion.col(0));
    }
    return growth * shift < 0.5 ? std::nullopt : std::optional(greatest_move(motion));
  }

 private:
  using Row = std::map<int, Point>;  ///< Coefficients, by block.
  struct Link {
    int first_block;
    RigidFrame frame;
    Matrix6 freedom;
  };

  [[nodiscard]] std::span<const int> rotations_of(int cell) const {
    return layout_.slots(cell).subspan(solid_.mesh.cells[cell].nodes.size());
  }

  int add_blocks(int slot, const Point& used) {
    homes_.push_back(slot);
    used_.push_back(used);
    return static_cast<int>(homes_.size()) - 1;
  }

  void add_link(const std::vector<int>& slots, const Matrix6& freedom,
                std::optional<RigidFrame> frame) {
    const auto nodes = std::span(slots).first(
        std::ranges::lower_bound(slots, solid_.mesh.node_count()) - slots.begin());
    const Vector6 used = freedom.colwise().norm();
    const auto link = static_cast<int>(links_.size());
    links_.push_back({add_blocks(slots[0], used.head<3>()),
                      frame ? *frame : frame_of(nodes, solid_.mesh.points), freedom});
    add_blocks(slots[0], used.tail<3>());
    for (const int slot : slots) {
      if (link_of_[slot] < 0) {
        link_of_[slot] = link;
        continue;
      }
      for (int i = 0; i < 3; ++i) {
        Row row;
        add_motion(slot, link, Point::Unit(i), row);
        add_motion(slot, link_of_[slot], -Point::Unit(i), row);
        add_row(row, 0);
      }
    }
  }

  /// Adds a slot's motion, as one link gives it, to `row`. Returns the size of that term.
  double add_motion(int slot, int link, const Point& coefficient, Row& row) const {
    const auto add = [&](int block, const Point& value) {
      row.try_emplace(block, Point::Zero()).first->second += value;
    };
    if (link < 0) {
      const Point own = coefficient / (layout_.is_rotation(slot) ? solid_.frame.reach : 1);
      add(-2 - link, own);
      return own.norm();
    }
    const auto& [first, frame, freedom] = links_[link];
    const Vector6 both = coefficient.transpose() * layout_.rigid_motion(slot, frame) * freedom;
    add(first, both.head<3>());
    add(first + 1, both.tail<3>());
    return both.norm();
  }

  Block& entry(int row, int column) {
    return gram_.try_emplace({row, column}, Block::Zero()).first->second;
  }

  void add_row(const Row& row, double negligible) {
    double squares = 0;
    for (const auto& term : row) squares += term.second.squaredNorm();
    if (!(squares > negligible * negligible)) return;
    for (const auto& [a, left] : row)
      for (const auto& [b, right] : row) entry(a, b) += left * right.transpose() / squares;
  }

  /// The six rigid motions of the whole structure, in the linkage's unknowns.
  [[nodiscard]] Eigen::MatrixXd rigid_motions() const {
    Eigen::MatrixXd motions(3 * std::ssize(homes_), 6);
    for (int block = 0; block < std::ssize(homes_); ++block)
      motions.middleRows<3>(3 * block) = layout_.rigid_motion(homes_[block], solid_.frame);
    for (const auto& [first, frame, freedom] : links_) {
      Matrix6 own = solid_.frame.at(frame.origin);
      own.bottomRows<3>() *= frame.reach;
      motions.middleRows<6>(3 * first) = freedom.transpose() * own;
    }
    return motions;
  }

  /// The node that moves most or, if the motion only spins something, the slot that turns most.
  [[nodiscard]] std::pair<int, Point> greatest_move(const Vectors& motion) const {
    std::pair<int, Point> best(0, Point::Zero());
    for (int slot = 0; slot < layout_.size(); ++slot) {
      Point moved = Point::Zero();
      for (int i = 0; i < 3; ++i) {
        Row row;
        add_motion(slot, link_of_[slot], Point::Unit(i), row);
        for (const auto& [block, value] : row)
          moved[i] += value.dot(motion.block<3, 1>(3 * block, 0));
      }
      if (layout_.is_rotation(slot)) moved *= 1e-5 * solid_.frame.reach;
      if (moved.norm() > best.second.norm()) best = {slot, moved};
    }
    return best;
  }

  const Solid& solid_;
  const NodalLayout& layout_;
  std::vector<Link> links_;
  std::vector<int> link_of_;  ///< For each slot, its first link, or else -2 minus its own block.
  std::vector<int> homes_;    ///< A slot of each block.
  std::vector<Point> used_;   ///< For each block, 1 for each unknown that it uses.
  std::map<std::pair<int, int>, Block> gram_;
};

bool may_be_mechanism(const Solid& solid) {
  const Mesh& mesh = solid.mesh;
  const auto rotates = [](const Members& entry) { return entry.set->rotates(); };
  return (mesh.has_members() && mesh.solid_count > 0) || !mesh.reference_nodes.empty() ||
         !mesh.free_nodes.empty() || (solid.structure.from_deck && mesh.part_count > 1) ||
         !solid.unknowns.equations().empty() ||
         !std::ranges::all_of(solid.structure.members, rotates) ||
         std::ranges::any_of(solid.unknowns.joints(), &Joint::is_between);
}

}  // namespace

void for_each_restraint(const Solid& solid, const std::function<void(const Equation&)>& visit) {
  const auto& layout = solid.layout();
  Equation one{{{}}};
  for (int slot = 0; slot < layout.size(); ++slot)
    for (int i = 0; i < 3; ++i)
      if (solid.unknowns.fixed(slot)[i]) {
        one.terms[0] = {slot, Point::Unit(i)};
        visit(one);
      }
  for (const auto& equation : solid.unknowns.equations())
    if (equation.grounded && !equation.terms.empty()) visit(equation);
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      for (const Matrix6& directions : {attachment.fixed, attachment.stiffness})
        for (int i = 0; i < 6; ++i) {
          const Vector6 load = directions.row(i) * body.frame.at(attachment.point);
          if (const auto equation = equation_of({body.slots, body.forces.values * load});
              !equation.terms.empty())
            visit(equation);
        }

  // Each quadrature point of a foundation counts alike, whatever its stiffness.
  CellValues values;
  for (const auto& surface_term : solid.structure.surface_terms) {
    const Cells cells = surface_term.cells(solid.mesh, solid.inputs);
    for (int c = 0; c < cells.size() && surface_term.kind() == SurfaceTerm::Kind::foundation; ++c) {
      values.map(cells[c], solid.mesh.points);
      const auto springs = surface_term.at_points(values, solid.inputs);
      for (int q = 0; q < values.size(); ++q)
        for (int i = 0; i < 3; ++i) {
          if (!(springs[q](i, i) > 1e-6 * springs[q].trace())) continue;
          one.terms.clear();
          for (int a = 0; const int node : cells[c].nodes)
            one.terms.push_back({node, values.shapes(q)[a++] * springs[q].col(i)});
          visit(one);
        }
    }
  }
}

void refuse_mechanism(const Solid& solid) {
  if (!may_be_mechanism(solid)) return;
  Linkage linkage(solid);
  const auto add = [&](const Equation& equation) { linkage.add(equation); };
  for_each_restraint(solid, add);
  std::ranges::for_each(solid.unknowns.equations(), add);
  for (const auto& joint : solid.unknowns.joints())
    for (const Matrix6& springs : {joint.stiffness, joint.holding})
      for (int i = 0; i < 6; ++i)
        if (const auto equation = joint.equation(springs.row(i)); !equation.terms.empty())
          add(equation);
  const Mesh& mesh = solid.mesh;
  for (int c = mesh.first_line(); c < mesh.cells.size(); ++c) {
    const auto nodes = mesh.cells[c].nodes;
    for (int end = 0; end < 2 && !solid.set_of(c).rotates(); ++end) {
      const Point along = mesh.points[nodes[2]] - mesh.points[nodes[end]];
      add({{{nodes[2], along}, {nodes[end], -along}}, 1e-9});
    }
  }

  const auto found = linkage.find_motion();
  if (!found) return;
  const auto& [slot, direction] = *found;
  int axis = 0;
  direction.cwiseAbs().maxCoeff(&axis);
  throw InputError(
      solid.structure.section.place(),
      "the structure is a mechanism: the point {} can {} {}, without straining "
      "anything. Add members, springs or supports that stop it. A rod must be straight, a "
      "plane truss needs supports across its plane, and a beam or shell that meets a "
      "solid at a point or along a line is hinged there, unless it is linked or tied.",
      to_text(mesh.points[solid.layout().node_of(slot)]),
      solid.layout().is_rotation(slot) ? "turn, mostly about" : "move, mostly along", "xyz"[axis]);
}

}  // namespace fieldcast::fem
