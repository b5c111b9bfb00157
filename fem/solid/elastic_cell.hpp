#pragma once

#include "fem/solid/solid.hpp"

namespace fieldcast::fem {

/// Where each entry of a stress tensor stands among xx, yy, zz, xy, yz, xz.
inline constexpr std::array<std::array<int, 3>, 3> stress_index{{{0, 3, 5}, {3, 1, 4}, {5, 4, 2}}};

/// The Poisson's ratio up to which a cell's stiffness is the plain one, and linear in Lamé's
/// constants. There the first is 16 times the second.
inline constexpr double most_plain_ratio = 8.0 / 17;

/// One cell of a solid, with its material at its quadrature points. Move it from cell to cell.
///
/// A cell has too few motions to keep its volume at every point, so a nearly incompressible one
/// would lock. The bulk stiffness beyond that of `most_plain_ratio` therefore resists only the
/// smooth part of its swelling: the mean, and the slopes along a quadratic prism or in a quadratic
/// hexahedron.
class ElasticCell {
 public:
  /// A `stand_in` takes the place of every cell's own material.
  explicit ElasticCell(const Solid& solid, const Material* stand_in = nullptr)
      : solid_(solid), stand_in_(stand_in) {}

  void move_to(int cell);

  [[nodiscard]] Cell cell() const { return solid_.mesh.cells[index_]; }
  [[nodiscard]] const CellValues& values() const { return values_; }

  [[nodiscard]] double mean_modulus() const { return modulus_.mean(); }
  /// That which the cell has for the rough part of its swelling.
  [[nodiscard]] double resolved_poisson_ratio() const { return lame_ / (2 * (lame_ + shear_)); }

  /// Prepares stiffness().
  void integrate_stiffness();
  /// Between two of the cell's nodes.
  [[nodiscard]] Block stiffness(int a, int b) const {
    const Eigen::Index nodes = products_.rows() / 3;
    Block product;
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) product(i, j) = products_(i * nodes + a, j * nodes + b);
    Block block = product;
    if (!thin_) {
      block = lame_ * product + shear_ * product.transpose();
      block.diagonal().array() += shear_ * product.trace();
    }
    for (int k = 0; excess_lame_ > 0 && k < swellings_.rows(); ++k)
      for (int i = 0; i < 3; ++i)
        for (int j = 0; j < 3; ++j)
          block(i, j) += excess_lame_ * swellings_(k, i * nodes + a) * swellings_(k, j * nodes + b);
    return block;
  }

  /// Between the nodes, for one component.
  [[nodiscard]] const RowMatrix& mass();

  /// At each quadrature point, under the solid's temperature and the nodal `displacements`.
  [[nodiscard]] std::vector<Eigen::Matrix3d> stresses(const Vectors& displacements) const;
  /// The same for several columns, of which the first are `heated`: a row for each point, with
  /// every column's xx, then every column's yy, and so on.
  void stresses(const Vectors& displacements, int heated, RowMatrix& result) const;
  /// Under a uniform strain, at the mean modulus.
  [[nodiscard]] Eigen::Matrix3d stress_of(const Eigen::Matrix3d& strain) const;
  /// Adds to `energies`, for each column of those `stresses`, the energy that the cell stores only
  /// because it lets the rough part of its swelling go.
  void add_relieved_energy(const RowMatrix& stresses, double* energies) const;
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

  void find_smooth_shapes();
  /// The smooth part of values at the quadrature points, column by column.
  [[nodiscard]] RowMatrix smooth_part(const RowMatrix& values) const;

  const Solid& solid_;
  const Material* stand_in_;
  int index_ = 0;
  CellValues values_;
  const RowMatrix* gradients_ = nullptr;
  bool thin_ = false;
  RowMatrix assumed_strains_;  ///< Of a thin cell.
  Eigen::VectorXd modulus_;
  double lame_ = 0;         ///< Over the modulus.
  double shear_ = 0;        ///< Likewise.
  double excess_lame_ = 0;  ///< What the material has beyond `lame_`.
  RowMatrix
      smooth_shapes_;    ///< A row for each, at the points; orthonormal in the cell's stiffness.
  RowMatrix swellings_;  ///< The amount of each of those under each of the cell's unknowns.
  RowMatrix weighted_;
  RowMatrix products_;
  RowMatrix weighted_shapes_;
  RowMatrix mass_;
};

}  // namespace fieldcast::fem
