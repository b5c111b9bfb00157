#pragma once

#include "fem/solid/site.hpp"

/// Stresses recovered from nodal displacements. Each cell's are fitted by a linear field, which is
/// more accurate than their values at its nodes. Those are averaged within each solid material, and
/// within each patch of a shell.
namespace fieldcast::fem {

class Elements;

/// A stress, or the section forces, under several fields, as columns.
using Stresses = Eigen::Matrix<double, 6, Eigen::Dynamic, Eigen::RowMajor>;

/// Gives the stresses of each material, member and fibre that the `quantity` reads at each node,
/// with a cell that has them. Thermal strain needs a single field. Collective.
void for_each_nodal_stress(const Solid& solid, const Vectors& fields, const Quantity& quantity,
                           const std::function<void(int node, int cell, const Stresses&)>& visit);

/// The stress, or the section forces, at each node.
struct NodalStresses {
  RowMatrix rows;
  std::vector<int> cells;  ///< A cell that has that stress, or -1 if the node has none.
};

/// Where several materials, members or fibres meet at a node, it takes the stress of the one in
/// which the `quantity` is largest. Collective.
[[nodiscard]] NodalStresses nodal_stresses(const Solid& solid, const Vectors& displacements,
                                           const Quantity& quantity);
/// The same for the von Mises stress, or for one `face` of the shells alone.
[[nodiscard]] RowMatrix nodal_stresses(const Solid& solid, const Vectors& displacements,
                                       std::optional<int> face = {});

/// A stress, strain or section force at one site, from the cells around it alone. The quantity and
/// the solid must outlive it.
class StressGauge {
 public:
  StressGauge(const Quantity& quantity, const Solid& solid, Site site);

  struct Reading {
    double value = 0;
    Stress stress = Stress::Zero();
    Fibre fibre;
    Stress strain_weights = Stress::Zero();  ///< If it reads a strain.
    double jump = 0;  ///< How far the values of two beams that meet there lie from their mean.
  };
  /// Without a fibre of its own, it reads the worst one.
  [[nodiscard]] Reading operator()(const Vectors& displacements) const;
  /// Whether it always reads the same fibre, and so is linear in the displacements.
  [[nodiscard]] bool has_one_fibre() const;

  /// Six columns of nodal forces, whose work on a displacement field gives the six components in a
  /// fibre, without thermal strain. By default, the fibre is its own.
  [[nodiscard]] Vectors forces(const std::optional<Fibre>& fibre = {}) const;

 private:
  void weigh_solids();
  void weigh_members(const Location& location, double share);
  [[nodiscard]] Reading read_fibre(const Stress& stress, const Fibre& fibre,
                                   Elements& elements) const;

  const Quantity& quantity_;
  const Solid& solid_;
  Site site_;
  std::map<int, Eigen::VectorXd> weights_;  ///< Nodal weights, by cell.
};

}  // namespace fieldcast::fem
