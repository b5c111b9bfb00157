#pragma once

#include <functional>

#include "fem/algebra/dense.hpp"
#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

/// A growing basis that is orthonormal in the inner product of a stiffness or mass matrix, by block
/// Gram-Schmidt with reorthogonalisation. Each rank holds its own rows, and the matrix must outlive
/// the basis. All calls are collective.
class Basis {
 public:
  /// The `leading` vectors, such as rigid-body motions, take no part in the orthogonalisation.
  Basis(const Operator& stiffness, const Vectors& leading);
  /// Starts from vectors that are already `orthonormal` in the mass, such as modes.
  Basis(const Mass& mass, const Partition& partition, const Vectors& orthonormal);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] View vectors() const { return store_.leftCols(size_); }

  /// Extends the span to the `candidates`, and returns the number of vectors added. A direction
  /// with less than `drop_tolerance` of a candidate's squared norm is dropped as rounding error.
  int extend(Vectors candidates, double drop_tolerance = 1e-11);
  void truncate(int size) { size_ = size; }
  /// Overwrites some of the leading vectors.
  void replace(int first, const Vectors& vectors) {
    store_.middleCols(first, vectors.cols()) = vectors;
  }

 private:
  std::function<void(const Vectors&, Vectors&)> multiply_;
  const Partition& partition_;
  /// Whether to always make two passes. Vectors added one by one from a Krylov sequence need that,
  /// as their small losses of orthogonality would compound.
  bool always_twice_ = false;
  int leading_ = 0;
  int size_;
  Vectors store_;  ///< Has spare columns, so that it is seldom reallocated.
};

/// The vectors followed by zeros, up to a width that suits the vector instructions.
[[nodiscard]] Vectors padded(const View& vectors);

}  // namespace fieldcast::fem
