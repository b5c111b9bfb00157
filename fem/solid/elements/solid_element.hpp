#pragma once

#include "fem/solid/elements/structural_element.hpp"

namespace fieldcast::fem {

/// Up to this Poisson's ratio an element is fully integrated, and so linear in Lamé's constants.
/// There the first constant is 16 times the second.
inline constexpr double most_plain_ratio = 8.0 / 17;

/// The isoparametric continuum element.
///
/// A nearly incompressible one would lock. So the bulk stiffness beyond that of `most_plain_ratio`
/// acts only on a projection of the volumetric strain, as in the B-bar method: on its mean, and on
/// its slopes along a quadratic prism or in a quadratic hexahedron.
class SolidElement final : public StructuralElement {
 public:
  explicit SolidElement(const Solid& solid, const Material* stand_in = nullptr)
      : StructuralElement(solid, stand_in) {}

  void move_to(int cell) override;
  void integrate_stiffness() override;
  [[nodiscard]] Block stiffness(int a, int b) const override;
  void stresses(const Vectors& displacements, int heated, RowMatrix& result) const override;
  [[nodiscard]] Eigen::Matrix3d stress_of(const Eigen::Matrix3d& strain) const override;
  void add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const override;
  void add_root_forces(RowMatrix amounts, Vectors& forces) const override;

  /// The Poisson's ratio of the fully integrated part of the stiffness.
  [[nodiscard]] double resolved_poisson_ratio() const { return lame_ / (2 * (lame_ + shear_)); }
  /// Adds to `energies`, for each column of `stresses`, the error energy of the volumetric strain
  /// that the B-bar projection discards.
  void add_relieved_energy(const RowMatrix& stresses, double* energies) const;

 private:
  void find_smooth_shapes();
  /// The B-bar projection of values at the quadrature points, column by column.
  [[nodiscard]] RowMatrix smooth_part(const RowMatrix& values) const;

  bool thin_ = false;  ///< Whether it takes `assumed_strains_` in place of the plain ones.
  RowMatrix assumed_strains_;
  double lame_ = 0;               ///< Lamé's first constant, over Young's modulus.
  double shear_ = 0;              ///< The shear modulus, over Young's modulus.
  double excess_lame_ = 0;        ///< The rest of Lamé's first constant, which B-bar treats.
  RowMatrix smooth_shapes_;       ///< The projection's orthonormal basis at the points, row by row.
  RowMatrix volumetric_strains_;  ///< The volumetric strain of each cell DOF in that basis.
  RowMatrix weighted_;
  RowMatrix products_;
};

}  // namespace fieldcast::fem
