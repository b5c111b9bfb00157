#pragma once

#include "core/model.hpp"
#include "fem/algebra/coarse_space.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/solid/dof_map.hpp"

namespace fieldcast::fem {

/// A structure at one set of inputs, on one mesh. Making it finds whatever is wrong with its
/// supports, materials and parts. The structure must outlive it.
struct Solid {
  /// The nodes in `also_held` are fixed, beside those that the supports fix.
  Solid(const Structure& structure, const Request& request, MPI_Comm comm,
        std::span<const int> also_held = {});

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

  /// How many its mesh has.
  [[nodiscard]] int elastic_modes() const {
    return static_cast<int>(unknowns.count() - free_motions.cols());
  }

  /// This rank's share of the six rigid motions, as unknowns.
  [[nodiscard]] Vectors rigid_motions() const { return unknowns.fit(frame, partition); }
  /// The displacements of all nodes, from this rank's share of the unknowns. Collective.
  [[nodiscard]] Vectors at_nodes(const Vectors& share) const {
    return unknowns.to_nodes() * partition.gather(share);
  }

  /// Throws InputError, naming the motion, if the supports leave one free. `user` is what needs
  /// them.
  void require_restraint(std::string_view user) const;

  /// A result with all that is known before solving.
  [[nodiscard]] Result start_result() const;

  const Structure& structure;
  std::vector<double> inputs;
  Meshed meshed;
  const Mesh& mesh;
  std::vector<Material> materials;        ///< The structure's, until the owner alters them.
  std::optional<Expression> temperature;  ///< Likewise.
  std::vector<int> material_of_cell;
  std::vector<int> set_of_member;  ///< See Structure::sets_of_members().
  DofMap unknowns;
  Partition partition;   ///< Of the unknowns' triples.
  Partition cell_share;  ///< Of the cells.
  Frame frame;
  Eigen::MatrixXd loose_motions;  ///< Those that would be free but for distributed springs.
  Eigen::MatrixXd free_motions;   ///< The frame's motions that nothing resists, as columns.
  mutable double cell_size = 0;  ///< Kept by start_result(), which a campaign calls for each point.
};

/// The solid's linear displacements, for its solvers.
[[nodiscard]] CoarseSpace coarse_space_of(const Solid& solid);

/// The triples of unknowns that move each cell's nodes, or only its corners.
[[nodiscard]] Graph triples_of_cells(const Solid& solid, bool corners_only);

}  // namespace fieldcast::fem
