#include "surrogate/dense.hpp"

#include <Eigen/Cholesky>

namespace fieldcast::dense {
namespace {

using Eigen::Index;
using Eigen::Upper;

/// Below this size, plain loops beat the set-up of a matrix product.
constexpr Index smallest_split = 24;

/// The blocks of an upper triangle, cut near the middle at a whole number of vectors.
struct Quarters {
  explicit Quarters(View& a) : Quarters(a, (a.rows() / 2 + 7) / 8 * 8) {}
  Quarters(View& a, Index cut)
      : first(a.topLeftCorner(cut, cut)),
        corner(a.topRightCorner(cut, a.rows() - cut)),
        second(a.bottomRightCorner(a.rows() - cut, a.rows() - cut)) {}

  View first;
  View corner;
  View second;
};

}  // namespace

bool cholesky(View a) {
  // Eigen reports success for a matrix that holds NaN.
  return Eigen::LLT<View, Upper>(a).info() == Eigen::Success && !a.diagonal().hasNaN();
}

void invert_upper(View u) {
  if (u.rows() <= smallest_split) {
    for (Index j = 0; j < u.rows(); ++j) {
      const double diagonal = 1 / u(j, j);
      for (Index k = 0; k < j; ++k) {
        const double factor = -u(k, j) * diagonal;
        u(k, j) = 0;
        for (Index i = 0; i <= k; ++i) u(i, j) += factor * u(i, k);
      }
      u(j, j) = diagonal;
    }
    return;
  }
  Quarters part(u);
  invert_upper(part.first);
  part.corner = -(part.first.triangularView<Upper>() * part.corner).eval();
  part.second.triangularView<Upper>().solveInPlace<Eigen::OnTheRight>(part.corner);
  invert_upper(part.second);
}

void square_upper(View v) {
  if (v.rows() <= smallest_split) {
    for (Index j = 0; j < v.rows(); ++j) {
      const double diagonal = v(j, j);
      for (Index i = 0; i <= j; ++i) v(i, j) *= diagonal;
      for (Index k = j + 1; k < v.rows(); ++k)
        for (Index i = 0; i <= j; ++i) v(i, j) += v(i, k) * v(j, k);
    }
    return;
  }
  Quarters part(v);
  square_upper(part.first);
  add_square(part.first, part.corner, 1);
  part.corner = (part.corner * part.second.triangularView<Upper>().transpose()).eval();
  square_upper(part.second);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the view is written through.
void invert_factorised(View u) {
  invert_upper(u);
  square_upper(u);
}

void solve_upper(const ConstView& u, View b) {
  for (auto column : b.colwise()) u.triangularView<Upper>().solveInPlace(column);
}

void solve_upper_transposed(const ConstView& u, View b) {
  for (auto column : b.colwise()) u.triangularView<Upper>().transpose().solveInPlace(column);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the view is written through.
void solve_factorised(const ConstView& u, View b) {
  solve_upper_transposed(u, b);
  solve_upper(u, b);
}

Matrix product(const ConstView& a, const ConstView& b) { return a * b; }

Matrix transposed_product(const ConstView& a, const ConstView& b) { return a.transpose() * b; }

Matrix upper_transposed_product(const ConstView& u, const ConstView& b) {
  return u.triangularView<Upper>().transpose() * b;
}

void add_square(View a, const ConstView& b, double factor) {
  a.selfadjointView<Upper>().rankUpdate(b, factor);
}

Regression::Regression(const ConstView& terms, const Vector& values) {
  constexpr double ridge = 1e-6;
  const Index rows = terms.rows(), count = terms.cols();
  Matrix columns(rows + count, count + 1);
  columns << terms, values, ridge * Matrix::Identity(count, count), Vector::Zero(count);
  Matrix factor = Matrix::Zero(count, count + 1);
  // Gram-Schmidt, twice over, is orthogonal to rounding error.
  for (Index k = 0; k <= count; ++k) {
    for (int pass = 0; pass < 2; ++pass) {
      const Vector overlap = columns.leftCols(k).transpose() * columns.col(k);
      columns.col(k) -= columns.leftCols(k) * overlap;
      factor.col(k).head(k) += overlap;
    }
    if (k < count) columns.col(k) /= factor(k, k) = columns.col(k).norm();
  }
  basis = columns.topLeftCorner(rows, count);
  residual = columns.col(count).head(rows);
  squared_residual = columns.col(count).squaredNorm();
  inverse_factor = factor.leftCols(count);
  coefficients = factor.col(count);
  solve_upper(inverse_factor, coefficients);
  invert_upper(inverse_factor);
}

}  // namespace fieldcast::dense
