#include "surrogate/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace fieldcast::dense {
namespace {

using Eigen::Index;
using Eigen::Upper;

/// Up to this size, splitting a triangle gains too little over Eigen's full-matrix operations.
constexpr Index smallest_split = 48;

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
    Matrix inverse = Matrix::Identity(u.rows(), u.rows());
    u.triangularView<Upper>().solveInPlace(inverse);
    u.triangularView<Upper>() = inverse;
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
    const Matrix full = v.triangularView<Upper>();
    v.triangularView<Upper>().setZero();
    add_square(v, full, 1);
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
  Matrix columns(rows + count, count);
  columns << terms, ridge * Matrix::Identity(count, count);
  const Eigen::HouseholderQR<Matrix> qr(columns);
  columns = qr.householderQ() * Matrix::Identity(rows + count, count);
  inverse_factor = qr.matrixQR().topRows(count).triangularView<Upper>();
  for (Index k = 0; k < count; ++k)
    if (inverse_factor(k, k) < 0) {
      inverse_factor.row(k) *= -1;
      columns.col(k) *= -1;
    }
  basis = columns.topRows(rows);
  coefficients = basis.transpose() * values;
  residual = values - basis * coefficients;
  squared_residual =
      residual.squaredNorm() + (columns.bottomRows(count) * coefficients).squaredNorm();
  solve_upper(inverse_factor, coefficients);
  invert_upper(inverse_factor);
}

}  // namespace fieldcast::dense
