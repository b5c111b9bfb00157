// Times surrogate/dense.cpp against Eigen and OpenBLAS on kriging's correlation matrices, in CPU
// time on one thread. A likelihood needs the Cholesky factor, and its gradient also the inverse.
// The Cholesky factor under "fieldcast" is Eigen's, of the upper triangle.

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>

#include "surrogate/dense.hpp"

// NOLINTBEGIN(readability-identifier-naming): these are OpenBLAS's names.
extern "C" {
void dpotrf_(const char* triangle, const int* size, double* a, const int* stride, int* info);
void dpotri_(const char* triangle, const int* size, double* a, const int* stride, int* info);
void openblas_set_num_threads(int count);
char* openblas_get_config();
}
// NOLINTEND(readability-identifier-naming)

namespace {

namespace dense = fieldcast::dense;
using dense::Matrix;

// Each method replaces a triangle of `a` with that of its Cholesky factor, or of its inverse.

void by_fieldcast(Matrix& a, bool invert) {
  if (dense::cholesky(a) && invert) dense::invert_factorised(a);
}

void by_eigen(Matrix& a, bool invert) {
  const Eigen::LLT<Eigen::Ref<Matrix>> factor(a);
  if (invert) a = factor.solve(Matrix::Identity(a.rows(), a.rows())).eval();
}

void by_openblas(Matrix& a, bool invert) {
  const auto size = static_cast<int>(a.rows());
  int info = 0;
  dpotrf_("L", &size, a.data(), &size, &info);
  if (invert) dpotri_("L", &size, a.data(), &size, &info);
}

/// Matern 5/2 correlations of random points in six dimensions, with a small nugget.
Matrix correlations(int size) {
  const Matrix points = Matrix::Random(6, size);
  return Matrix::NullaryExpr(size, size, [&](Eigen::Index i, Eigen::Index j) {
    const double r = (points.col(i) - points.col(j)).norm();
    return (1 + r + r * r / 3) * std::exp(-r) + (i == j ? 1e-8 : 0);
  });
}

/// The least CPU time of a call in five rounds, in microseconds. `work` sets the length of a round.
double microseconds(double work, const auto& call) {
  const int repeats = 1 + static_cast<int>(2e8 / work);
  double best = INFINITY;
  for (int round = 0; round < 5; ++round) {
    const auto start = std::clock();
    for (int k = 0; k < repeats; ++k) call();
    best = std::min(best, 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best / repeats;
}

/// Prints each method's time, and its relative error on a random vector.
void compare(int size, bool invert) {
  const std::array methods{by_fieldcast, by_eigen, by_openblas};
  const Matrix matrix = correlations(size);
  const dense::Vector x = dense::Vector::Random(size);
  std::printf("%-8s %5d", invert ? "inverse" : "factor", size);
  for (const auto method : methods) {
    Matrix a;
    const double time = microseconds(std::pow(size + 30, 3), [&] { method(a = matrix, invert); });
    if (method == by_fieldcast) a.transposeInPlace();
    const Matrix lower = a.triangularView<Eigen::Lower>();
    const dense::Vector image = matrix * x;
    const double error = invert ? (a.selfadjointView<Eigen::Lower>() * image - x).norm() / x.norm()
                                : (lower * (lower.transpose() * x) - image).norm() / image.norm();
    std::printf(" %12.1f %8.0e", time, error);
  }
  std::printf("\n");
}

}  // namespace

int main() {
  openblas_set_num_threads(1);
  std::printf("%s\n%14s", openblas_get_config(), "size");
  for (const char* name : {"fieldcast", "Eigen", "OpenBLAS"}) std::printf(" %9s us    error", name);
  std::printf("\n");
  for (const bool invert : {false, true})
    for (const int size : {20, 40, 80, 128, 160, 300, 500, 1000, 2000}) compare(size, invert);
}
