#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// One cell of a solid, with its material at its quadrature points. Move it from cell to cell.
class ElasticCell {
 public:
  /// A `stand_in` takes the place of every cell's own material.
  explicit ElasticCell(const Solid& solid, const Material* stand_in = nullptr)
      : solid_(solid), stand_in_(stand_in) {}

  void move_to(int cell);

  [[nodiscard]] Cell cell() const { return solid_.mesh.cells[index_]; }
  [[nodiscard]] const CellValues& values() const { return values_; }

  /// Prepares stiffness().
  void integrate_stiffness();
  /// Between two of the cell's nodes.
  [[nodiscard]] Block stiffness(int a, int b) const {
    const Eigen::Index nodes = products_.rows() / 3;
    Block product;
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) product(i, j) = products_(i * nodes + a, j * nodes + b);
    if (thin_) return product;
    Block block = lame_ * product + shear_ * product.transpose();
    block.diagonal().array() += shear_ * product.trace();
    return block;
  }

  /// Between the nodes, for one component.
  [[nodiscard]] const RowMatrix& mass();

  /// At each quadrature point, under the solid's temperature and the nodal `displacements`.
  [[nodiscard]] std::vector<Eigen::Matrix3d> stresses(const Vectors& displacements) const;
  /// Adds the forces that the nodes must exert to hold those stresses.
  void add_forces(std::span<const Eigen::Matrix3d> stresses, Vectors& forces) const;
  /// The stiffness that those stresses add between the nodes, for one component.
  [[nodiscard]] RowMatrix stress_stiffness(std::span<const Eigen::Matrix3d> stresses) const;

  /// Adds a square root of the stiffness times `amounts`, which has six rows for each point.
  void add_root_forces(RowMatrix amounts, Vectors& forces) const;

 private:
  using Gradients = Eigen::Map<const Eigen::Matrix<double, 3, Eigen::Dynamic, Eigen::RowMajor>>;
  [[nodiscard]] Gradients gradients(int q) const {
    return {&(*gradients_)(q, 0), 3, gradients_->cols() / 3};
  }

  [[nodiscard]] const Material& material() const {
    return stand_in_ != nullptr ? *stand_in_ : solid_.material(index_);
  }

  const Solid& solid_;
  const Material* stand_in_;
  int index_ = 0;
  CellValues values_;
  const RowMatrix* gradients_ = nullptr;
  bool thin_ = false;
  RowMatrix assumed_strains_;  ///< Of a thin cell.
  Eigen::VectorXd modulus_;
  double lame_ = 0;   ///< Over the modulus.
  double shear_ = 0;  ///< Likewise.
  RowMatrix weighted_;
  RowMatrix products_;
  RowMatrix weighted_shapes_;
  RowMatrix mass_;
};

}  // namespace fieldcast::fem
