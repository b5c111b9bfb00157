#include "fem/solid/assembly.hpp"

#include <algorithm>

#include "fem/algebra/spectrum.hpp"
#include "fem/solid/arm_stiffness.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/follower.hpp"
#include "fem/solid/loading.hpp"

namespace fieldcast::fem {

/// Transforms element matrices from slots to unknowns, and adds them to this rank's rows.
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

  /// `stiffness_of(a, b)` is the block between two of `slots`. `mass`, which may be null, is the
  /// scalar mass between the first few.
  void add(std::span<const int> slots, const auto& stiffness_of, const RowMatrix* mass = nullptr) {
    const auto& to_nodes = unknowns_.to_nodes();
    const auto massive = mass != nullptr ? mass->rows() : 0;
    for (int a = 0; a < std::ssize(slots); ++a) {
      to_nodes.for_each(slots[a], [&](int row, const Block& left) {
        if (!select_row(row)) return;
        const bool plain_row = unknowns_.plain(slots[a]) >= 0;
        for (int b = 0; b < std::ssize(slots); ++b) {
          const Block block = stiffness_of(a, b);
          const bool has_mass = std::max(a, b) < massive;
          if (const int column = unknowns_.plain(slots[b]); plain_row && column >= 0) {
            stiffness.blocks[position_[column]] += block;
            if (has_mass) scalar_mass[position_[column]] += (*mass)(a, b);
            continue;
          }
          to_nodes.for_each(slots[b], [&](int column, const Block& right) {
            stiffness.blocks[position_[column]] += left.transpose() * block * right;
            if (has_mass) mass_block(position_[column]) += (*mass)(a, b) * left.transpose() * right;
          });
        }
      });
    }
  }

  /// Adds the mass between two slots.
  void add_mass(int slot, int other, const Block& block) {
    const auto& to_nodes = unknowns_.to_nodes();
    to_nodes.for_each(slot, [&](int row, const Block& left) {
      if (!with_mass || !partition_.owns(row)) return;
      to_nodes.for_each(other, [&](int column, const Block& right) {
        mass_block(stiffness.position(row - partition_.first(), column)) +=
            left.transpose() * block * right;
      });
    });
  }

  /// Adds `unit` × each matrix × its transpose, where `unit` holds six generalised loads.
  void add(const SparseColumns& unit, const Matrix6& springs, const Matrix6& mass) {
    for (int a = 0; a < std::ssize(unit.nodes); ++a) {
      if (!select_row(unit.nodes[a])) continue;
      const Eigen::Matrix<double, 3, 6> forces = unit.values.block<3, 6>(3 * a, 0) * springs;
      const Eigen::Matrix<double, 3, 6> momenta = unit.values.block<3, 6>(3 * a, 0) * mass;
      for (int b = 0; b < std::ssize(unit.nodes); ++b) {
        const auto other = unit.values.block<3, 6>(3 * b, 0).transpose();
        stiffness.blocks[position_[unit.nodes[b]]] += forces * other;
        if (with_mass && !mass.isZero(0)) mass_block(position_[unit.nodes[b]]) += momenta * other;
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

  [[nodiscard]] bool owns_any(std::span<const int> blocks) const {
    return std::ranges::any_of(blocks, [&](int block) { return partition_.owns(block); });
  }

  /// Adds a cell and returns its element, unless none of its `blocks` is this rank's.
  StructuralElement* add(Elements& elements, int cell, std::span<const int> blocks) {
    if (!owns_any(blocks)) return nullptr;
    auto& element = elements.at(cell);
    element.integrate_stiffness();
    add(
        element.slots(), [&](int a, int b) { return element.stiffness(a, b); },
        with_mass ? &element.mass() : nullptr);
    if (with_mass)
      element.for_each_mass_block([&](int a, int b, const Block& block) { add_mass(a, b, block); });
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

  Block& mass_block(int position) {
    int& slot = mass_slot_[position];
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

/// With a `spin`, it adds the spin softening of a spread mass, in place of that mass.
void add_surface_term(Assembler& assembler, const Solid& solid, const SurfaceTerm& surface_term,
                      const Spin* spin = nullptr) {
  const Cells cells = surface_term.cells(solid.mesh, solid.inputs);
  const double divisor = surface_term.divisor(cells, solid.mesh);
  CellValues values;
  for (int c = 0; c < cells.size(); ++c) {
    values.map(cells[c], solid.mesh.points);
    auto blocks = surface_term.at_points(values, solid.inputs);
    for (int q = 0; spin != nullptr && q < values.size(); ++q)
      blocks[q] *= -spin->gradient(solid.inputs);
    std::vector<NodalLayout::Weights> motions(values.size());
    for (int q = 0; q < values.size(); ++q)
      motions[q] = solid.layout().displacement_on(cells[c], values.shapes(q));
    const auto between = [&](int a, int b) {
      Block sum = Block::Zero();
      for (int q = 0; q < values.size(); ++q)
        sum += motions[q][a].second.transpose() * blocks[q] * motions[q][b].second;
      return Block(sum / divisor);
    };
    const auto slots = solid.layout().slots_on(cells[c]);
    if (surface_term.kind() == SurfaceTerm::Kind::foundation || spin != nullptr) {
      assembler.add(slots, between);
      continue;
    }
    for (int a = 0; a < std::ssize(slots); ++a)
      for (int b = 0; b < std::ssize(slots); ++b)
        assembler.add_mass(slots[a], slots[b], between(a, b));
  }
}

void add_stress_stiffness(Assembler& assembler, const Solid& solid, StructuralElement& element,
                          const Vectors& displacements) {
  auto matrix = element.stress_stiffness(displacements);
  if (solid.structure.spin) element.add_spin_stiffness(matrix);
  assembler.add(element.slots(),
                [&](int a, int b) -> Block { return matrix.block<3, 3>(3 * a, 3 * b); });
}

/// The geometric stiffness of all but the cells. Of a follower's, it takes the symmetric part.
void add_load_stiffness(Assembler& assembler, const Solid& solid, const Vectors& displacements) {
  for (const auto& [loads, matrix, low_rank] : arm_stiffnesses(solid, displacements))
    low_rank ? assembler.joint_stiffness.add(loads, matrix)
             : assembler.add(loads, matrix, Matrix6::Zero());
  for (const auto& load : solid.structure.loads)
    if (is_follower(load, solid))
      for_each_follower_face(
          load, solid, Symmetry::symmetric,
          [&](auto nodes, const auto& between) { assembler.add(nodes, between); });
  for (const auto& surface_term : solid.structure.surface_terms)
    if (solid.structure.spin && surface_term.kind() == SurfaceTerm::Kind::spread_mass)
      add_surface_term(assembler, solid, surface_term, &*solid.structure.spin);
}

void add_joints(Assembler& assembler, const Solid& solid, bool prestressed) {
  auto& stiffness = assembler.joint_stiffness;
  for (const auto& joint : solid.unknowns.joints()) {
    // It may be all that holds a part, so the sparse matrix must have it.
    if (joint.is_between()) {
      assembler.add(joint.loads, joint.centred(joint.stiffness + joint.holding), Matrix6::Zero());
      continue;
    }
    // The penalty springs are a separate term, or their size would round the others away.
    for (const Matrix6& springs : {joint.stiffness, joint.holding})
      stiffness.add({joint.loads.nodes, joint.loads.values * joint.arm().transpose()}, springs);
    if (assembler.with_mass) assembler.joint_mass.add(joint.loads, joint.centred(joint.mass));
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
  const Graph cell_blocks = dof_blocks_of_cells(solid);
  Assembler assembler(solid, cell_blocks, wanted.mass);
  Elements elements(solid);
  for (int c = 0; c < solid.mesh.cells.size(); ++c) {
    auto* element = assembler.add(elements, c, cell_blocks[c]);
    if (element != nullptr && wanted.prestress != nullptr)
      add_stress_stiffness(assembler, solid, *element, *wanted.prestress);
  }
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      assembler.add(body.loads_at(attachment.point), attachment.stiffness, attachment.mass);
  add_joints(assembler, solid, wanted.prestress != nullptr);
  if (wanted.prestress != nullptr) add_load_stiffness(assembler, solid, *wanted.prestress);
  for (const auto& surface_term : solid.structure.surface_terms)
    add_surface_term(assembler, solid, surface_term);
  take(assembler, solid);
}

Matrices::Matrices(const Solid& solid, const std::function<bool(int)>& has_cell, Elements& elements,
                   bool with_mass) {
  std::vector<int> cells;
  Graph cell_blocks;
  for (int c = 0; c < solid.mesh.cells.size(); ++c) {
    if (!has_cell(c)) continue;
    cells.push_back(c);
    solid.unknowns.list_dof_blocks(solid.layout().slots(c), cell_blocks);
  }
  Assembler assembler(solid, cell_blocks, with_mass);
  for (int i = 0; const int c : cells) assembler.add(elements, c, cell_blocks[i++]);
  take(assembler, solid);
}

Matrices::Matrices(const Solid& solid, const SurfaceTerm& surface_term) {
  const Cells cells = surface_term.cells(solid.mesh, solid.inputs);
  Graph face_blocks;
  for (int c = 0; c < cells.size(); ++c)
    solid.unknowns.list_dof_blocks(solid.layout().slots_on(cells[c]), face_blocks);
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

Mass softening_of(const Solid& solid, const Vectors& displacements, const Operator& stiffness) {
  const Graph cell_blocks = dof_blocks_of_cells(solid);
  Assembler assembler(solid, cell_blocks, false);
  Elements elements(solid);
  for (int c = 0; c < solid.mesh.cells.size(); ++c)
    if (assembler.owns_any(cell_blocks[c]))
      add_stress_stiffness(assembler, solid, elements.at(c), displacements);
  add_load_stiffness(assembler, solid, displacements);

  const auto& whole = assembler.stiffness;
  std::vector<double> scalars(whole.blocks.size());
  BlockMatrix blocks;
  for (int row = 0; row < whole.rows(); ++row) {
    for (int k = whole.pattern.starts[row]; k < whole.pattern.starts[row + 1]; ++k) {
      if (const Block& block = whole.blocks[k]; block == block(0, 0) * Block::Identity()) {
        scalars[k] = -block(0, 0);
      } else {
        blocks.pattern.items.push_back(whole.pattern.items[k]);
        blocks.blocks.emplace_back(-block);
      }
    }
    blocks.pattern.end_list();
  }
  LowRank low_rank;
  low_rank.add(assembler.joint_stiffness, -1);
  return {stiffness, std::move(scalars), std::move(blocks), std::move(low_rank)};
}

LowRank dampers_of(const Solid& solid) {
  LowRank dampers;
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& attachment : body.attachments)
      dampers.add(body.loads_at(attachment.point), attachment.damping);
  for (const auto& joint : solid.unknowns.joints())
    dampers.add(joint.loads, joint.centred(joint.damping));
  return dampers;
}

}  // namespace fieldcast::fem
