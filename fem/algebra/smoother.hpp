#pragma once

#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

// A multigrid cycle only has to be approximate, so it works in single precision, which halves the
// memory traffic and doubles the lanes.
using Singles = VectorsOf<float>;
using SingleBlock = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
[[nodiscard]] std::vector<SingleBlock> in_single_precision(const std::vector<Block>& blocks);

/// Chebyshev iteration on block Jacobi, which damps the rough part of an error. Collective.
class Smoother {
 public:
  /// `matrix` must outlive this. A sweep takes `degree` products with it.
  Smoother(const Operator& matrix, int degree);

  /// One sweep towards the solution for `loads`. `spare` is overwritten.
  void smooth(const Singles& loads, Singles& x, Singles& spare, bool from_zero) const;
  void residual(const Singles& loads, const Singles& x, Singles& result) const;

  /// The inverse of a diagonal block, over the largest eigenvalue of the matrix that those scale.
  [[nodiscard]] Block scaled_jacobi(int row) const {
    return jacobi_[row].cast<double>() / largest_;
  }
  [[nodiscard]] const Operator& matrix() const { return matrix_; }

 private:
  void relax(float factor, const Singles& from, Singles& to) const;
  [[nodiscard]] double largest_eigenvalue() const;

  const Operator& matrix_;
  int degree_;
  std::vector<SingleBlock> entries_;
  std::vector<SingleBlock> jacobi_;
  double largest_ = 0;
};

}  // namespace fieldcast::fem
