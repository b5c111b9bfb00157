#pragma once

#include "core/model.hpp"
#include "fem/algebra/coarse_space.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/solid/dof_map.hpp"

namespace fieldcast::fem {

class ShellPatches;

/// A structure discretised at one set of inputs. Construction is collective, and checks the
/// supports, materials and parts. The structure must outlive it.
struct Solid {
  /// The slots in `also_fixed` are fixed, beside those that the supports fix.
  Solid(const Structure& structure, const Request& request, MPI_Comm comm,
        std::span<const int> also_fixed = {});

  [[nodiscard]] const Material& material(int cell) const {
    return materials[material_of_cell[cell]];
  }
  [[nodiscard]] const NodalLayout& layout() const { return unknowns.layout(); }
  [[nodiscard]] const ElementSet& set_of(int member) const {
    return *structure.members[layout().set_of(member)].set;
  }
  /// Nodal vectors of zeros.
  [[nodiscard]] Vectors at_rest(Eigen::Index columns = 1) const {
    return Vectors::Zero(layout().rows(), columns);
  }

  /// An expression of position, at each quadrature point.
  [[nodiscard]] Eigen::VectorXd at_points(const Expression& expression, const CellValues& values,
                                          double time = 0) const;

  /// The number of elastic modes of the discrete model.
  [[nodiscard]] int elastic_modes() const {
    return static_cast<int>(unknowns.count() - free_motions.cols());
  }

  /// This rank's share of the six rigid motions, as unknowns.
  [[nodiscard]] Vectors rigid_motions() const { return unknowns.fit(frame, partition); }
  /// The whole nodal vectors, from this rank's share of the unknowns. Collective.
  [[nodiscard]] Vectors at_nodes(const Vectors& share) const {
    return unknowns.to_nodes() * partition.gather(share);
  }

  /// Throws InputError, naming the motion, if the body is unrestrained. `user` names what needs it.
  void require_restraint(std::string_view user) const;

  /// A result with all that is known before solving.
  [[nodiscard]] Result start_result() const;

  const Structure& structure;
  std::vector<double> inputs;
  MeshInstance meshed;
  const Mesh& mesh;
  std::vector<Material> materials;        ///< A copy, which the owner may alter.
  std::optional<Expression> temperature;  ///< A copy, which the owner may alter.
  std::set<const Load*> held_pressures;   ///< Followers that the owner takes as fixed in direction.
  std::vector<int> material_of_cell;
  DofMap unknowns;
  Partition partition;   ///< Distributes the DOF blocks.
  Partition cell_share;  ///< Distributes the cells.
  RigidFrame frame;
  Eigen::MatrixXd unsupported_motions;  ///< Free if distributed springs are ignored.
  Eigen::MatrixXd free_motions;         ///< The frame's unresisted motions, as columns.

  // Caches, which are filled when first needed.
  mutable double cell_size = 0;
  mutable std::shared_ptr<const ShellPatches> shell_patches;  ///< See patches_of().
  mutable std::vector<double> tightenings;                    ///< See joint_load().
};

[[nodiscard]] CoarseSpace coarse_space_of(const Solid& solid);

/// The DOF blocks of each cell, and then of each joint between two places, and of each rigid body
/// that equations may spread over several.
[[nodiscard]] Graph dof_blocks_of_cells(const Solid& solid);

}  // namespace fieldcast::fem
