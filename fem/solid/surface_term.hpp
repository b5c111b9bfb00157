#pragma once

#include "fem/algebra/block_matrix.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fem {

/// An elastic (Winkler) foundation, a fluid's added mass, or a total mass, spread over part of the
/// surface.
class SurfaceTerm {
 public:
  enum class Kind { foundation, added_mass, spread_mass };
  SurfaceTerm(Kind kind, const Section& section, std::span<const Input> inputs);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] Cells faces(const Mesh& mesh, std::span<const double> inputs) const {
    return on_.faces(mesh, inputs);
  }

  /// What at_points() must be divided by: the area of a spread mass's `faces`, or else 1.
  [[nodiscard]] double divisor(const Cells& faces, const Mesh& mesh) const {
    return kind_ == Kind::spread_mass ? measure_of(faces, mesh.points) : 1;
  }
  /// The stiffness or mass at each quadrature point of a face, times the point's weight.
  [[nodiscard]] std::vector<Block> at_points(const CellValues& face,
                                             std::span<const double> inputs) const;

  [[nodiscard]] const Selection& on() const { return on_; }
  /// The normal and tangential values per unit area. For a spread mass, both are the total mass.
  [[nodiscard]] std::array<Expression, 2> densities() const { return {normal_, shear_}; }
  [[nodiscard]] SurfaceTerm with(const std::array<Expression, 2>& densities) const {
    SurfaceTerm other = *this;
    other.normal_ = densities[0];
    other.shear_ = densities[1];
    return other;
  }

 private:
  Kind kind_;
  Selection on_;
  Expression normal_;
  Expression shear_;
};

}  // namespace fieldcast::fem
