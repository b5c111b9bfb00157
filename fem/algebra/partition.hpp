#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>
#include "fem/communicator.hpp"

namespace fieldcast::fem {

/// Several vectors side by side, with three rows for each node. Row-major, so that one pass over a
/// sparse matrix serves them all.
template <typename Scalar>
using VectorsOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vectors = VectorsOf<double>;

/// The contiguous range of items, such as nodes, that each rank owns.
class Partition : public Communicator {
 public:
  /// Shares `count` items evenly.
  Partition(MPI_Comm comm, int count);
  /// The partition in which this rank owns the next `owned` items. Collective.
  [[nodiscard]] Partition with_owned(int owned) const;
  /// The partition of a sorted subset of the items, in which each keeps its owner.
  [[nodiscard]] Partition of_subset(std::span<const int> subset) const;

  [[nodiscard]] int count() const { return starts_.back(); }
  [[nodiscard]] int first() const { return starts_[rank()]; }
  [[nodiscard]] int last() const { return starts_[rank() + 1]; }  ///< One beyond.
  [[nodiscard]] int owned() const { return last() - first(); }
  [[nodiscard]] bool owns(int item) const { return item >= first() && item < last(); }
  [[nodiscard]] int owner(int item) const;

  /// This rank's rows of replicated vectors.
  [[nodiscard]] Vectors share_of(const Vectors& whole) const {
    return whole.middleRows(3 * first(), 3 * owned());
  }
  /// Replicates distributed vectors on every rank. Collective.
  [[nodiscard]] Vectors gather(const Vectors& share) const;

  /// Every rank's `items`, one list after another. Collective.
  template <typename T>
  [[nodiscard]] std::vector<T> concatenate(const std::vector<T>& items) const {
    const auto starts = starts_of(static_cast<int>(items.size()));
    std::vector<T> all(starts.back());
    gather_items(items.data(), all.data(), sizeof(T), starts);
    return all;
  }

  using Communicator::sum;
  /// Sums over the ranks. Collective.
  template <typename Derived>
  [[nodiscard]] typename Derived::PlainObject sum(const Eigen::DenseBase<Derived>& values) const {
    typename Derived::PlainObject total = values;
    sum_in_place({total.data(), static_cast<std::size_t>(total.size())});
    return total;
  }

  /// This rank's rows of pseudo-random vectors that do not depend on the number of ranks.
  [[nodiscard]] Vectors noise(int columns) const;

 private:
  [[nodiscard]] std::vector<int> starts_of(int count) const;
  void gather_items(const void* own, void* all, std::size_t item_bytes,
                    const std::vector<int>& starts) const;

  std::vector<int> starts_;
};

}  // namespace fieldcast::fem
