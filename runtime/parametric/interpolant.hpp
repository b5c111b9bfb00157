#pragma once

#include <span>
#include <vector>

#include "core/inputs.hpp"

namespace fieldcast {

/// Many numbers as polynomials of a few inputs, in Newton's form on a sparse grid.
struct Interpolant {
  std::vector<Input> axes;    ///< Each runs from -1 to 1 over its range, on its own scale.
  std::vector<double> nodes;  ///< The polynomial of degree k is the product of 2 (x - node) over k.
  std::vector<int> degrees;   ///< A row for each term, with one for each axis.
  std::vector<double> coefficients;  ///< A row for each term, with one for each number.
  std::size_t width = 0;

  [[nodiscard]] std::size_t terms() const { return coefficients.size() / width; }

  /// `table` is working space, with room for every node on every axis.
  void evaluate(std::span<const double> point, std::span<double> table,
                std::span<double> values) const;
  /// Adds `scale` times its values to `sums`.
  void add_to(std::span<const double> point, double scale, std::span<double> table,
              double* sums) const;
};

}  // namespace fieldcast
