#pragma once

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

/// The least-squares fit of a linear field to values at an element's quadrature points. Each matrix
/// maps one set of values to another.
struct LinearFit {
  RowMatrix from_points;  ///< Quadrature points to corners.
  RowMatrix at_points;    ///< Corners to quadrature points.
  RowMatrix points_to_nodes;
};

[[nodiscard]] const LinearFit& linear_fit(const Element& element);

}  // namespace fieldcast::fem
