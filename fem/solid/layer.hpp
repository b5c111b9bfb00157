#pragma once

#include "fem/algebra/block_matrix.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/selection.hpp"

namespace fieldcast::fem {

/// Springs to the ground, or the mass of a surrounding fluid, spread over part of the surface.
/// Unlike an Attachment, it leaves that surface free to deform.
class Layer {
 public:
  enum class Kind { foundation, added_mass };
  Layer(Kind kind, const Section& section, std::span<const Input> inputs);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] Cells faces(const Mesh& mesh, std::span<const double> inputs) const {
    return on_.faces(mesh, inputs);
  }

  /// The stiffness or mass that each quadrature point of a face stands for.
  [[nodiscard]] std::vector<Block> at_points(const CellValues& face,
                                             std::span<const double> inputs) const;

  [[nodiscard]] const Selection& on() const { return on_; }
  /// For each unit of area: across the surface, and along it.
  [[nodiscard]] std::array<Expression, 2> densities() const { return {normal_, shear_}; }
  [[nodiscard]] Layer with(const std::array<Expression, 2>& densities) const {
    Layer other = *this;
    other.normal_ = densities[0];
    other.shear_ = densities[1];
    return other;
  }

 private:
  Kind kind_;
  Selection on_;
  Expression normal_;  ///< For each unit of area.
  Expression shear_;
};

}  // namespace fieldcast::fem
