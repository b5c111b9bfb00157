#pragma once

#include <Eigen/Core>

// Eigen's dense algebra, compiled once, with the triangular inverse and product that it lacks
// (LAPACK's trtri and lauum). It runs on the calling thread, so that rounding, and with it every
// fit, is the same on any number of cores. bench/surrogates/dense_algebra.cpp times it.
namespace fieldcast::dense {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using View = Eigen::Ref<Matrix>;
using ConstView = Eigen::Ref<const Matrix>;

/// Replaces the upper triangle of A with U, where U'U = A. False unless A is positive definite.
[[nodiscard]] bool cholesky(View a);
/// Replaces an upper triangle with its inverse.
void invert_upper(View u);
/// Replaces an upper triangle V with that of V V'.
void square_upper(View v);
/// Replaces a Cholesky factor U with the upper triangle of the inverse of U'U.
void invert_factorised(View u);

/// Replace B with the inverse of U, or of U', times B.
void solve_upper(const ConstView& u, View b);
void solve_upper_transposed(const ConstView& u, View b);
/// Replaces B with the inverse of U'U times B.
void solve_factorised(const ConstView& u, View b);

[[nodiscard]] Matrix product(const ConstView& a, const ConstView& b);
/// A'B.
[[nodiscard]] Matrix transposed_product(const ConstView& a, const ConstView& b);
/// U'B, for an upper triangle U.
[[nodiscard]] Matrix upper_transposed_product(const ConstView& u, const ConstView& b);
/// Adds `factor` times B B' to the upper triangle of A.
void add_square(View a, const ConstView& b, double factor);

/// Least squares by QR factorisation, with a tiny ridge so that dependent columns have a solution.
struct Regression {
  Regression() = default;
  Regression(const ConstView& terms, const Vector& values);

  Matrix basis;           ///< Q, where Q R = terms.
  Matrix inverse_factor;  ///< The inverse of R.
  Vector coefficients;
  Vector residual;
  double squared_residual = 0;  ///< Includes the ridge's penalty.
};

}  // namespace fieldcast::dense
