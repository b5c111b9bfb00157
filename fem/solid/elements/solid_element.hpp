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
  /// A `stand_in` takes the place of every cell's own material.
  explicit SolidElement(const Solid& solid, const Material* stand_in = nullptr)
      : StructuralElement(solid), stand_in_(stand_in) {}

  void move_to(int cell) override;
  void integrate_stiffness() override;
  [[nodiscard]] Block stiffness(int a, int b) const override;
  [[nodiscard]] Eigen::VectorXd point_masses() const override;
  [[nodiscard]] double twice_energy(const Vectors& displacements) override;
  void add_internal_forces(const Vectors& displacements, Vectors& forces) override {
    add_forces(stress_tensors(displacements), forces);
  }
  [[nodiscard]] Eigen::MatrixXd stress_stiffness(const Vectors& displacements) override;
  [[nodiscard]] int strain_count() const override { return 6 * values_.size(); }
  void add_root_forces(RowMatrix amounts, Vectors& forces) override;

  /// The stresses under several columns of nodal `displacements`, of which the first `heated` are
  /// at the structure's temperature. The result has a row for each quadrature point, with every
  /// column's xx, then every column's yy, and so on.
  void stresses(const Vectors& displacements, int heated, RowMatrix& result) const;
  /// The stress under a uniform strain, at the mean modulus.
  [[nodiscard]] Eigen::Matrix3d stress_of(const Eigen::Matrix3d& strain) const;
  /// Adds the internal forces of a stress at each quadrature point.
  void add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const;

  [[nodiscard]] double mean_modulus() const { return modulus_.mean(); }
  /// An orthotropic material's stiffness at each quadrature point. It is empty for any other.
  [[nodiscard]] const std::vector<Matrix6>& elasticity() const { return elasticity_; }
  /// The Poisson's ratio of the fully integrated part of the stiffness.
  [[nodiscard]] double resolved_poisson_ratio() const { return lame_ / (2 * (lame_ + shear_)); }
  /// Adds to `energies`, for each column of `stresses`, the error energy of the volumetric strain
  /// that the B-bar projection discards.
  void add_relieved_energy(const RowMatrix& stresses, double* energies) const;

 private:
  [[nodiscard]] const Material& material() const {
    return stand_in_ != nullptr ? *stand_in_ : solid_.material(index_);
  }
  [[nodiscard]] std::vector<Eigen::Matrix3d> stress_tensors(const Vectors& displacements) const;
  /// Turns rows of strains, as stresses() lays them out, into an orthotropic material's stresses.
  void apply_elasticity(int heated, RowMatrix& rows) const;
  void condense_incompatible_modes();
  void find_smooth_shapes();
  /// The B-bar projection of values at the quadrature points, column by column.
  [[nodiscard]] RowMatrix smooth_part(const RowMatrix& values) const;

  const Material* stand_in_;
  const RowMatrix* gradients_ = nullptr;
  Eigen::VectorXd modulus_;
  std::vector<Matrix6> elasticity_;
  /// Whether it works with `strains_`, as a thin or orthotropic cell does, or with the gradients.
  bool has_strains_ = false;
  RowMatrix strains_;
  double lame_ = 0;               ///< Lamé's first constant, over Young's modulus.
  double shear_ = 0;              ///< The shear modulus, over Young's modulus.
  double excess_lame_ = 0;        ///< The rest of Lamé's first constant, which B-bar treats.
  RowMatrix smooth_shapes_;       ///< The projection's orthonormal basis at the points, row by row.
  RowMatrix volumetric_strains_;  ///< The volumetric strain of each cell DOF in that basis.
  RowMatrix weighted_;
  RowMatrix products_;
};

}  // namespace fieldcast::fem
