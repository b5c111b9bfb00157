#pragma once

#include <memory>
#include <vector>

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// Where each entry of a stress tensor stands among xx, yy, zz, xy, yz, xz.
inline constexpr std::array<std::array<int, 3>, 3> stress_index{{{0, 3, 5}, {3, 1, 4}, {5, 4, 2}}};

/// The interface of a structural element. One object is reused for many cells, through move_to(). A
/// formulation supplies the stiffness and the stresses; mass and internal forces follow here.
class StructuralElement {
 public:
  /// A `stand_in` takes the place of every cell's own material.
  StructuralElement(const Solid& solid, const Material* stand_in)
      : solid_(solid), stand_in_(stand_in) {}
  virtual ~StructuralElement() = default;

  virtual void move_to(int cell);

  [[nodiscard]] Cell cell() const { return solid_.mesh.cells[index_]; }
  /// The quadrature weights are volumes: a member's include its section.
  [[nodiscard]] const CellValues& values() const { return values_; }
  [[nodiscard]] double mean_modulus() const { return modulus_.mean(); }

  /// Must be called after move_to(), before stiffness().
  virtual void integrate_stiffness() {}
  /// The stiffness between two of the cell's nodes.
  [[nodiscard]] virtual Block stiffness(int a, int b) const = 0;
  /// The consistent mass between the nodes, for one component.
  [[nodiscard]] const RowMatrix& mass();

  /// The stresses under several columns of nodal `displacements`, of which the first `heated` are
  /// at the structure's temperature. The result has a row for each quadrature point, with every
  /// column's xx, then every column's yy, and so on.
  virtual void stresses(const Vectors& displacements, int heated, RowMatrix& result) const = 0;
  /// The stress tensor at each quadrature point, for one displacement field with thermal strain.
  [[nodiscard]] std::vector<Eigen::Matrix3d> stress_tensors(const Vectors& displacements) const;
  /// The stress under a uniform strain, at the mean modulus.
  [[nodiscard]] virtual Eigen::Matrix3d stress_of(const Eigen::Matrix3d& strain) const = 0;

  /// Adds the internal forces of these stresses, ∫ Bᵀ σ dV.
  virtual void add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const;
  /// The geometric stiffness that these stresses add between the nodes, for one component.
  [[nodiscard]] RowMatrix stress_stiffness(std::span<const Eigen::Matrix3d> stresses) const;
  /// Adds L × `amounts`, where L Lᵀ is the stiffness. `amounts` has six rows for each point.
  virtual void add_root_forces(RowMatrix amounts, Vectors& forces) const = 0;

 protected:
  using Gradients = Eigen::Map<const Eigen::Matrix<double, 3, Eigen::Dynamic, Eigen::RowMajor>>;

  /// The shape functions' gradients at a quadrature point, with a column for each node.
  [[nodiscard]] Gradients gradients(int q) const {
    return {&(*gradients_)(q, 0), 3, gradients_->cols() / 3};
  }
  [[nodiscard]] const Material& material() const {
    return stand_in_ != nullptr ? *stand_in_ : solid_.material(index_);
  }
  /// The free thermal strain at each quadrature point. The structure must have a temperature.
  [[nodiscard]] Eigen::VectorXd thermal_strains() const;

  const Solid& solid_;
  CellValues values_;
  const RowMatrix* gradients_ = nullptr;
  Eigen::VectorXd modulus_;

 private:
  const Material* stand_in_;
  int index_ = 0;
  RowMatrix weighted_shapes_;
  RowMatrix mass_;
};

/// An element on a line or a face, such as a rod. It estimates its own discretisation error.
class MemberElement : public StructuralElement {
 public:
  using StructuralElement::StructuralElement;

  /// Twice the strain energy of the error in one field, from the residual of its `stresses` and
  /// `body_forces`. Both have a row for each quadrature point.
  [[nodiscard]] virtual double error_energy(const RowMatrix& stresses,
                                            const RowMatrix& body_forces) const = 0;
};

/// Gives the element of any cell of a structure, which must outlive it.
class Elements {
 public:
  explicit Elements(const Solid& solid, const Material* stand_in = nullptr);

  /// The result is valid until the next call.
  StructuralElement& at(int cell);
  MemberElement& member_at(int cell);

 private:
  const Solid& solid_;
  std::unique_ptr<StructuralElement> continuum_;
  std::vector<std::unique_ptr<MemberElement>> members_;  ///< One for each element set.
};

}  // namespace fieldcast::fem
