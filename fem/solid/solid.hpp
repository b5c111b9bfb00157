#pragma once

#include "core/model.hpp"
#include "fem/algebra/coarse_space.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/solid/dof_map.hpp"

namespace fieldcast::fem {

/// A structure discretised at one set of inputs. Construction is collective, and checks the
/// supports, materials and parts. The structure must outlive it.
struct Solid {
  /// The nodes in `also_fixed` are fixed, beside those that the supports fix.
  Solid(const Structure& structure, const Request& request, MPI_Comm comm,
        std::span<const int> also_fixed = {});

  [[nodiscard]] const Material& material(int cell) const {
    return materials[material_of_cell[cell]];
  }
  /// The area of a member's section. It is 1 for a solid cell.
  [[nodiscard]] double section_size(int cell) const;
  /// Maps `values` onto a cell, with volumes for weights.
  void map(int cell, CellValues& values) const;

  /// An expression of position, at each quadrature point.
  [[nodiscard]] Eigen::VectorXd at_points(const Expression& expression, const CellValues& values,
                                          double time = 0) const;

  /// The number of elastic modes of the discrete model.
  [[nodiscard]] int elastic_modes() const {
    return static_cast<int>(unknowns.count() - free_motions.cols());
  }

  /// This rank's share of the six rigid motions, as unknowns.
  [[nodiscard]] Vectors rigid_motions() const { return unknowns.fit(frame, partition); }
  /// The displacements of all nodes, from this rank's share of the unknowns. Collective.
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
  std::vector<int> material_of_cell;
  std::vector<int> set_of_member;  ///< See Structure::sets_of_members().
  DofMap unknowns;
  Partition partition;   ///< Distributes the DOF blocks.
  Partition cell_share;  ///< Distributes the cells.
  RigidFrame frame;
  Eigen::MatrixXd unsupported_motions;  ///< Free if distributed springs are ignored.
  Eigen::MatrixXd free_motions;         ///< The frame's unresisted motions, as columns.
  mutable double cell_size = 0;         ///< Cached by start_result(), which runs for each point.
};

[[nodiscard]] CoarseSpace coarse_space_of(const Solid& solid);

/// The DOF blocks of each cell's nodes, or of only the corners of a solid cell.
[[nodiscard]] Graph dof_blocks_of_cells(const Solid& solid, bool corners_only);

}  // namespace fieldcast::fem
