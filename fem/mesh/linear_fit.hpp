#pragma once

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem {

/// The field that is linear between an element's corners, and nearest to values at its quadrature
/// points. Each matrix has a column for what is given, and a row for what is wanted.
struct LinearFit {
  RowMatrix from_points;  ///< To the corners.
  RowMatrix at_points;    ///< From the corners.
  RowMatrix points_to_nodes;
};

[[nodiscard]] const LinearFit& linear_fit(const Element& element);

}  // namespace fieldcast::fem
