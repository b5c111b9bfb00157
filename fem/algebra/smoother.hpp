#pragma once

#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

// A multigrid cycle is only a preconditioner, so it works in single precision, which halves the
// memory traffic and doubles the SIMD width.
using Singles = VectorsOf<float>;
using SingleBlock = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;
[[nodiscard]] std::vector<SingleBlock> in_single_precision(const std::vector<Block>& blocks);

/// A Chebyshev smoother with block-Jacobi preconditioning. Collective.
class Smoother {
 public:
  /// `matrix` must outlive this. A sweep takes `degree` products with it.
  Smoother(const Operator& matrix, int degree);

  /// One sweep towards the solution for `loads`. `spare` is overwritten.
  void smooth(const Singles& loads, Singles& x, Singles& spare, bool from_zero) const;
  void residual(const Singles& loads, const Singles& x, Singles& result) const;

  /// A block of D⁻¹ / λ, where D is the block diagonal and λ is the largest eigenvalue of D⁻¹ A.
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
