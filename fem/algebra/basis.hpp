#pragma once

#include "fem/algebra/dense.hpp"
#include "fem/algebra/operator.hpp"

namespace fieldcast::fem {

/// A growing set of vectors, of which each rank holds its rows. The first few are the caller's to
/// choose; the others are orthonormal in a stiffness matrix. All calls are collective.
class Basis {
 public:
  /// `stiffness` must outlive this.
  Basis(const Operator& stiffness, const Vectors& leading);

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] View vectors() const { return store_.leftCols(size_); }

  /// Adds what is new in `candidates`, and returns how many vectors that took.
  int extend(Vectors candidates);
  void truncate(int size) { size_ = size; }
  /// Overwrites some of the leading vectors.
  void replace(int first, const Vectors& vectors) {
    store_.middleCols(first, vectors.cols()) = vectors;
  }

 private:
  const Operator& stiffness_;
  int leading_;
  int size_;
  Vectors store_;  ///< With room to grow.
};

/// The vectors followed by zeros, up to a width that suits the vector instructions.
[[nodiscard]] Vectors padded(const View& vectors);

}  // namespace fieldcast::fem
