#pragma once

#include <Eigen/SparseCore>

#include "fem/heat/problem.hpp"

namespace fieldcast::rom {

/// What lumps divide: a metre of a bar that passes through coils, or else the whole body. Node n
/// of the body, which must be on one rank, is in column n / planes and plane n % planes.
struct Slab {
  explicit Slab(const fem::heat::Problem& problem);

  [[nodiscard]] int columns() const { return static_cast<int>(volumes.rows()); }
  [[nodiscard]] int planes() const { return static_cast<int>(places.size()); }

  std::vector<double> places{0};                        ///< Of the planes.
  std::vector<Eigen::SparseMatrix<double>> conduction;  ///< For each material, as MaterialBlock has it.
  Eigen::MatrixXd volumes;                              ///< Positive, for each column and material.
};

/// The columns of a slab, sorted into lumps.
struct Partition {
  std::vector<int> lump_of;
  int count = 0;
};

/// Keeps apart the columns that differ in their materials, or in what bounds them.
[[nodiscard]] Partition natural_partition(fem::heat::Problem& problem, const Slab& slab);

/// Halves the widest lump until there are `count`, or none has any width. Columns are as far apart
/// as their rows of `features`.
void refine(Partition& partition, const Eigen::MatrixXd& features, int count);

/// For each lump, the field of least energy whose mean is one there and zero in every other lump.
/// Conduction between these shapes is symmetric, conservative and stable. `conductivities` weigh
/// the materials, and the columns in `held` keep exactly the value of their lump.
[[nodiscard]] Eigen::MatrixXd lump_shapes(const Slab& slab, const Partition& partition,
                                          std::span<const double> conductivities,
                                          std::span<const int> held);

}  // namespace fieldcast::rom
