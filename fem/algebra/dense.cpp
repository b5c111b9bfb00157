#include "fem/algebra/dense.hpp"

#include <petscsys.h>

#include <petscblaslapack.h>

namespace fieldcast::fem {
namespace {

/// Rows are processed in panels that fit in the cache, and that BLAS multiplies without repacking.
constexpr Eigen::Index run_length = 256;

/// A row-major matrix is its own transpose to BLAS, so this forms the transposed product.
void gemm(bool transpose_a, const View& a, const View& b, double keep, Eigen::Ref<Vectors> c) {
  if (c.size() == 0) return;
  const auto as_int = [](Eigen::Index size) { return static_cast<PetscBLASInt>(size); };
  const auto stride = [&](const auto& matrix) {
    return as_int(std::max<Eigen::Index>(matrix.outerStride(), 1));
  };
  const auto m = as_int(c.cols());
  const auto n = as_int(c.rows());
  const auto k = as_int(b.rows());
  const std::array strides{stride(b), stride(a), stride(c)};
  const double one = 1;
  BLASgemm_("N", transpose_a ? "T" : "N", &m, &n, &k, &one, b.data(), &strides[0], a.data(),
            &strides[1], &keep, c.data(), &strides[2]);
}

}  // namespace

void inner_products(const View& a, const View& b, Vectors& result) {
  result.setZero(a.cols(), b.cols());
  for (Eigen::Index row = 0; row < a.rows(); row += run_length) {
    const auto rows = std::min(run_length, a.rows() - row);
    gemm(true, a.middleRows(row, rows), b.middleRows(row, rows), 1, result);
  }
}

Vectors inner_products(const View& a, const View& b, const Partition& partition) {
  Vectors result;
  inner_products(a, b, result);
  return partition.sum(result);
}

void combine(const View& a, const View& b, Eigen::Ref<Vectors> result, double keep) {
  for (Eigen::Index row = 0; row < a.rows(); row += run_length) {
    const auto rows = std::min(run_length, a.rows() - row);
    gemm(false, a.middleRows(row, rows), b, keep, result.middleRows(row, rows));
  }
}

}  // namespace fieldcast::fem
