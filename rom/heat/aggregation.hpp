#pragma once

#include <Eigen/SparseCore>

#include "fem/heat/problem.hpp"

namespace fieldcast::rom {

/// The domain that is divided into aggregates: a unit length of a bar in induction coils, or else
/// the whole body as one plane. A column is the line of nodes along the bar: node n is in column n
/// / planes and plane n % planes. The body must be on one rank.
struct CrossSection {
  explicit CrossSection(const fem::heat::Problem& problem);

  [[nodiscard]] int columns() const { return static_cast<int>(volumes.rows()); }
  [[nodiscard]] int planes() const { return static_cast<int>(places.size()); }

  std::vector<double> places{0};  ///< The axial position of each plane.
  std::vector<Eigen::SparseMatrix<double>>
      conduction;           ///< For each material, as MaterialBlock has it.
  Eigen::MatrixXd volumes;  ///< Positive, for each column and material.
};

/// The assignment of columns to aggregates.
struct Aggregation {
  std::vector<int> aggregate_of;
  int count = 0;
};

/// The coarsest aggregation that separates different materials and boundary conditions.
[[nodiscard]] Aggregation initial_aggregation(fem::heat::Problem& problem,
                                              const CrossSection& section);

/// Bisects the widest aggregate until there are `count`, or all have negligible width. Distances
/// are measured between rows of `features`.
void refine(Aggregation& aggregation, const Eigen::MatrixXd& features, int count);

/// Energy-minimising shape functions, each with mean one on its aggregate and zero on the others.
/// The projected conduction is symmetric, conservative and stable. `conductivities` weigh the
/// materials, and the Dirichlet columns in `fixed` take exactly the value of their aggregate.
[[nodiscard]] Eigen::MatrixXd aggregate_shapes(const CrossSection& section,
                                               const Aggregation& aggregation,
                                               std::span<const double> conductivities,
                                               std::span<const int> fixed);

}  // namespace fieldcast::rom
