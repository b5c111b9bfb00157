#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// What assembly needs of a structural element. One object is reused for many cells, through
/// move_to(). Its matrices are given as blocks between the cell's slots.
class StructuralElement {
 public:
  explicit StructuralElement(const Solid& solid) : solid_(solid) {}
  virtual ~StructuralElement() = default;

  virtual void move_to(int cell) = 0;

  [[nodiscard]] Cell cell() const { return solid_.mesh.cells[index_]; }
  [[nodiscard]] std::span<const int> slots() const { return solid_.layout().slots(index_); }
  [[nodiscard]] const CellValues& values() const { return values_; }

  /// Must be called after move_to(), before stiffness().
  virtual void integrate_stiffness() = 0;
  [[nodiscard]] virtual Block stiffness(int a, int b) const = 0;

  /// The mass at each quadrature point, times the point's weight.
  [[nodiscard]] virtual Eigen::VectorXd point_masses() const = 0;
  /// Whether its mass is lumped at its corners.
  [[nodiscard]] bool is_lumped() const {
    return solid_.structure.lumped_mass &&
           (cell().element.order == 1 || cell().element.dimension == 1);
  }
  /// For each column of nodal `fields`, its square in the consistent mass, less that in the lumped.
  [[nodiscard]] virtual Eigen::RowVectorXd lumping_error(const Vectors& fields) const;
  /// The mass between the nodes' translations, for one component.
  [[nodiscard]] const RowMatrix& mass();
  /// Gives the rest of the mass, which involves rotations, as `visit(slot, other slot, block)`.
  virtual void for_each_mass_block(const std::function<void(int, int, const Block&)>&) const {}
  /// Adds to the three columns of `weights` its nodal weights under unit gravity along x, y and z.
  virtual void add_weights(Vectors& weights) const;

  /// Adds the nodal forces of the structure's spin.
  virtual void add_centrifugal_forces(Vectors& forces) const;
  /// Adds the spin softening, which is the load stiffness of those, to a stress_stiffness().
  virtual void add_spin_stiffness(Eigen::MatrixXd& matrix);

  /// Twice the elastic energy under nodal `displacements` and the thermal strain.
  [[nodiscard]] virtual double twice_energy(const Vectors& displacements) = 0;
  /// Adds the internal forces, ∫ Bᵀ σ dV, under nodal `displacements` and the thermal strain.
  virtual void add_internal_forces(const Vectors& displacements, Vectors& forces) = 0;
  /// The geometric stiffness of the stresses that these displacements cause, with three rows and
  /// columns for each slot.
  [[nodiscard]] virtual Eigen::MatrixXd stress_stiffness(const Vectors& displacements) = 0;

  /// The number of its strains at all quadrature points.
  [[nodiscard]] virtual int strain_count() const = 0;
  /// Adds L × `amounts`, where L Lᵀ is the stiffness. `amounts` has a row for each strain.
  virtual void add_root_forces(RowMatrix amounts, Vectors& forces) = 0;

 protected:
  /// The geometric stiffness of a stress, or a membrane force, at each quadrature point.
  [[nodiscard]] Eigen::MatrixXd initial_stress_matrix(std::span<const Eigen::Matrix3d> stresses);

  [[nodiscard]] Eigen::VectorXd lumped_masses() const;

  const Solid& solid_;
  int index_ = 0;
  CellValues values_;

 private:
  RowMatrix weighted_shapes_;
  RowMatrix mass_;
};

}  // namespace fieldcast::fem
