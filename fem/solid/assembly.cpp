#include "fem/solid/assembly.hpp"

#include <algorithm>

#include "fem/algebra/spectrum.hpp"
#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {

/// Transforms element matrices from nodes to unknowns, and adds them to this rank's rows.
class Assembler {
 public:
  Assembler(const Solid& solid, const Graph& cell_blocks, bool with_mass)
      : with_mass(with_mass),
        unknowns_(solid.unknowns),
        partition_(solid.partition),
        position_(partition_.count()) {
    stiffness.pattern =
        neighbours(cell_blocks, partition_.count(), partition_.first(), partition_.last());
    stiffness.blocks.assign(stiffness.pattern.items.size(), Block::Zero());
    if (!with_mass) return;
    scalar_mass.resize(stiffness.blocks.size());
    mass_slot_.resize(stiffness.blocks.size(), -1);
  }

  /// `stiffness_of(a, b)` is the block between two of `nodes`; `mass` may be null.
  void add(std::span<const int> nodes, const auto& stiffness_of, const RowMatrix* mass = nullptr) {
    const auto& to_nodes = unknowns_.to_nodes();
    for (int a = 0; a < std::ssize(nodes); ++a) {
      to_nodes.for_each(nodes[a], [&](int row, const Block& left) {
        if (!select_row(row)) return;
        const bool plain_row = unknowns_.plain(nodes[a]) >= 0;
        for (int b = 0; b < std::ssize(nodes); ++b) {
          const Block block = stiffness_of(a, b);
          if (const int column = unknowns_.plain(nodes[b]); plain_row && column >= 0) {
            stiffness.blocks[position_[column]] += block;
            if (mass != nullptr) scalar_mass[position_[column]] += (*mass)(a, b);
            continue;
          }
          to_nodes.for_each(nodes[b], [&](int column, const Block& right) {
            stiffness.blocks[position_[column]] += left.transpose() * block * right;
            if (mass != nullptr) mass_block(column) += (*mass)(a, b) * left.transpose() * right;
          });
        }
      });
    }
  }

  /// `mass_of(a, b)` is the block between two of `nodes`.
  void add_mass(std::span<const int> nodes, const auto& mass_of) {
    const auto& to_nodes = unknowns_.to_nodes();
    for (int a = 0; a < std::ssize(nodes) && !scalar_mass.empty(); ++a) {
      to_nodes.for_each(nodes[a], [&](int row, const Block& left) {
        if (!select_row(row)) return;
        for (int b = 0; b < std::ssize(nodes); ++b)
          to_nodes.for_each(nodes[b], [&](int column, const Block& right) {
            mass_block(column) += left.transpose() * mass_of(a, b) * right;
          });
      });
    }
  }

  /// Adds stiffness and mass matrices, given about `point`, to a rigid body's unknowns.
  void add(const RigidBody& body, const Point& point, const Matrix6& springs, const Matrix6& mass) {
    const Matrix6 motion = body.at(point);
    const Matrix6 body_springs = motion.transpose() * springs * motion;
    const Matrix6 body_mass = motion.transpose() * mass * motion;
    for (int i = 0; i < 2; ++i) {
      if (!select_row(body.first_unknown + i)) continue;
      for (int j = 0; j < 2; ++j) {
        stiffness.blocks[position_[body.first_unknown + j]] +=
            body_springs.block<3, 3>(3 * i, 3 * j);
        if (!scalar_mass.empty())
          mass_block(body.first_unknown + j) += body_mass.block<3, 3>(3 * i, 3 * j);
      }
    }
  }

  [[nodiscard]] BlockMatrix block_mass() const {
    BlockMatrix result;
    for (int row = 0; row < stiffness.rows(); ++row) {
      for (int k = stiffness.pattern.starts[row]; k < stiffness.pattern.starts[row + 1]; ++k) {
        if (mass_slot_[k] < 0) continue;
        result.pattern.items.push_back(stiffness.pattern.items[k]);
        result.blocks.push_back(mass_blocks_[mass_slot_[k]]);
      }
      result.pattern.end_list();
    }
    return result;
  }

  /// Adds a cell and returns its element, unless none of its `blocks` is this rank's.
  StructuralElement* add(Elements& elements, int cell, std::span<const int> blocks) {
    if (std::ranges::none_of(blocks, [&](int block) { return partition_.owns(block); }))
      return nullptr;
    auto& element = elements.at(cell);
    element.integrate_stiffness();
    add(
        element.cell().nodes, [&](int a, int b) { return element.stiffness(a, b); },
        with_mass ? &element.mass() : nullptr);
    return &element;
  }

  bool with_mass;
  BlockMatrix stiffness;
  std::vector<double> scalar_mass;
  LowRank joint_stiffness;
  LowRank joint_mass;

 private:
  /// Points `position_` at the entries of a row. Returns false if another rank owns the row.
  bool select_row(int row) {
    if (!partition_.owns(row)) return false;
    const auto& pattern = stiffness.pattern;
    const int local = row - partition_.first();
    for (int k = pattern.starts[local], end = pattern.starts[local + 1]; k < end; ++k)
      position_[pattern.items[k]] = k;
    return true;
  }

  Block& mass_block(int column) {
    int& slot = mass_slot_[position_[column]];
    if (slot < 0) {
      slot = static_cast<int>(mass_blocks_.size());
      mass_blocks_.emplace_back(Block::Zero());
    }
    return mass_blocks_[slot];
  }

  const DofMap& unknowns_;
  const Partition& partition_;
  std::vector<int> position_;
  std::vector<int> mass_slot_;
  std::vector<Block> mass_blocks_;
};

namespace {

void add_surface_term(Assembler& assembler, const Solid& solid, const SurfaceTerm& surface_term) {
  const Cells faces = surface_term.faces(solid.mesh, solid.inputs);
  const double divisor = surface_term.divisor(faces, solid.mesh);
  CellValues values;
  for (int f = 0; f < faces.size(); ++f) {
    values.map(faces[f], solid.mesh.points);
    const auto blocks = surface_term.at_points(values, solid.inputs);
    const auto between = [&](int a, int b) {
      Block sum = Block::Zero();
      for (int q = 0; q < values.size(); ++q)
        sum += values.shapes(q)[a] * values.shapes(q)[b] * blocks[q];
      return Block(sum / divisor);
    };
    if (surface_term.kind() == SurfaceTerm::Kind::foundation)
      assembler.add(faces[f].nodes, between);
    else
      assembler.add_mass(faces[f].nodes, between);
  }
}

/// The symmetric part of a follower pressure's load stiffness.
void add_pressure_stiffness(Assembler& assembler, const Solid& solid, const Load& load) {
  const Cells faces = load.where.faces(solid.mesh, solid.inputs);
  CellValues values;
  for (int f = 0; f < faces.size(); ++f) {
    const Cell face = faces[f];
    values.map(face, solid.mesh.points);
    const auto pressure = solid.at_points(*load.pressure, values);
    assembler.add(face.nodes, [&](int a, int b) {
      Point axis = Point::Zero();
      for (int q = 0; q < values.size(); ++q) {
        const auto& [weight, shapes] = face.element.quadrature[q];
        const Point skew =
            shapes.values[a] * shapes.gradients.col(b) - shapes.values[b] * shapes.gradients.col(a);
        axis += weight * pressure[q] / 2 * (values.jacobian(q) * Point(skew[1], -skew[0], 0));
      }
      return Block(cross_matrix(axis));
    });
  }
}

/// The geometric stiffness of a rigid arm, as in a pendulum. `force` is the internal force that
/// balances the load at its end.
Matrix6 pendulum_stiffness(const Point& force, const Point& arm) {
  Matrix6 stiffness = Matrix6::Zero();
  stiffness.bottomRightCorner<3, 3>() = (force * arm.transpose() + arm * force.transpose()) / 2 -
                                        force.dot(arm) * Eigen::Matrix3d::Identity();
  return stiffness;
}

/// `forces` are the internal nodal forces of the prestress.
void add_pendulum_stiffness(Assembler& assembler, const Solid& solid, const RigidBody& body,
                            const Vectors& forces) {
  Matrix6 stiffness = Matrix6::Zero();
  const auto add = [&](const Point& force, const Point& point) {
    stiffness += pendulum_stiffness(force, point - body.frame.origin);
  };
  for (const int node : body.nodes) add(forces.block<3, 1>(3 * node, 0), solid.mesh.points[node]);
  for (const auto& attachment : body.attachments)
    if (const auto& gravity = solid.structure.gravity)
      add(-attachment.mass(0, 0) * (*gravity)(solid.inputs), attachment.point);
  assembler.add(body, body.frame.origin, stiffness, Matrix6::Zero());
}

void add_joints(Assembler& assembler, const Solid& solid, bool prestressed) {
  auto& stiffness = assembler.joint_stiffness;
  for (const auto& joint : solid.unknowns.joints()) {
    // The penalty springs are a separate term, or their size would round the others away.
    for (const Matrix6& springs : {joint.stiffness, joint.holding})
      stiffness.add({joint.loads.nodes, joint.loads.values * joint.arm().transpose()}, springs);
    if (assembler.with_mass) assembler.joint_mass.add(joint.loads, joint.centred(joint.mass));
    if (const auto& gravity = solid.structure.gravity; gravity && prestressed)
      stiffness.add(joint.loads, pendulum_stiffness(-joint.mass(0, 0) * (*gravity)(solid.inputs),
                                                    joint.point - joint.spread.centroid()));
  }
  const auto& unsupported = solid.unsupported_motions;
  const auto& free = solid.free_motions;
  if (unsupported.cols() == free.cols()) return;
  stiffness.restrained =
      spectrum_of(unsupported * unsupported.transpose() - free * free.transpose())
          .vectors.rightCols(unsupported.cols() - free.cols());
  stiffness.restrained_motions = solid.rigid_motions() * stiffness.restrained;
  stiffness.prestressed = prestressed;
}

}  // namespace

Matrices::Matrices(const Solid& solid, const Wanted& wanted) {
  const Graph cell_blocks = dof_blocks_of_cells(solid, false);
  Assembler assembler(solid, cell_blocks, wanted.mass);
  Elements elements(solid);
  Vectors forces = Vectors::Zero(wanted.prestress != nullptr ? wanted.prestress->rows() : 0, 1);
  for (int c = 0; c < cell_blocks.size(); ++c) {
    const auto* element = assembler.add(elements, c, cell_blocks[c]);
    if (element == nullptr || wanted.prestress == nullptr) continue;
    const auto stresses = element->stress_tensors(*wanted.prestress);
    const auto stiffening = element->stress_stiffness(stresses);
    assembler.add(element->cell().nodes,
                  [&](int a, int b) -> Block { return stiffening(a, b) * Block::Identity(); });
    element->add_forces(stresses, forces);
  }

  for (const auto& body : solid.unknowns.bodies()) {
    for (const auto& attachment : body.attachments)
      assembler.add(body, attachment.point, attachment.stiffness, attachment.mass);
    if (wanted.prestress != nullptr) add_pendulum_stiffness(assembler, solid, body, forces);
  }
  add_joints(assembler, solid, wanted.prestress != nullptr);
  for (const auto& surface_term : solid.structure.surface_terms)
    add_surface_term(assembler, solid, surface_term);
  for (const auto& load : solid.structure.loads)
    if (wanted.prestress != nullptr && load.pressure)
      add_pressure_stiffness(assembler, solid, load);

  take(assembler, solid);
}

Matrices::Matrices(const Solid& solid, int material, const Material& stand_in, bool with_mass) {
  Graph cell_blocks;
  for (int c = 0; c < solid.mesh.cells.size(); ++c)
    solid.unknowns.list_dof_blocks(
        solid.material_of_cell[c] == material ? solid.mesh.cells[c].nodes : std::span<const int>(),
        cell_blocks);
  Assembler assembler(solid, cell_blocks, with_mass);
  Elements elements(solid, &stand_in);
  for (int c = 0; c < cell_blocks.size(); ++c) assembler.add(elements, c, cell_blocks[c]);
  take(assembler, solid);
}

Matrices::Matrices(const Solid& solid, const SurfaceTerm& surface_term) {
  const Cells faces = surface_term.faces(solid.mesh, solid.inputs);
  Graph face_blocks;
  for (int f = 0; f < faces.size(); ++f)
    solid.unknowns.list_dof_blocks(faces[f].nodes, face_blocks);
  Assembler assembler(solid, face_blocks, surface_term.kind() != SurfaceTerm::Kind::foundation);
  add_surface_term(assembler, solid, surface_term);
  take(assembler, solid);
}

void Matrices::take(Assembler& assembler, const Solid& solid) {
  auto block_mass = assembler.with_mass ? assembler.block_mass() : BlockMatrix();
  stiffness_.emplace(std::move(assembler.stiffness), solid.partition,
                     std::move(assembler.joint_stiffness));
  if (assembler.with_mass)
    mass_.emplace(*stiffness_, std::move(assembler.scalar_mass), std::move(block_mass),
                  std::move(assembler.joint_mass));
}

}  // namespace fieldcast::fem
