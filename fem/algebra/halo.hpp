#pragma once

#include <petscsf.h>

#include "fem/algebra/graph.hpp"
#include "fem/algebra/partition.hpp"
#include "fem/algebra/petsc.hpp"

namespace fieldcast::fem {

/// The nodes of other ranks that this rank's rows of a matrix reach. All calls are collective.
class Halo {
 public:
  Halo(const Graph& pattern, const Partition& columns);

  /// The pattern's columns in local numbers: the owned nodes, and then the fetched ones.
  [[nodiscard]] const std::vector<int>& local_columns() const { return local_columns_; }

  /// The rows of the halo's nodes.
  template <typename Scalar>
  [[nodiscard]] VectorsOf<Scalar> fetch(const VectorsOf<Scalar>& owned) const {
    VectorsOf<Scalar> fetched(3 * size_, owned.cols());
    exchange(owned.data(), fetched.data(), 3 * owned.cols() * sizeof(Scalar));
    return fetched;
  }

 private:
  void exchange(const void* owned, void* fetched, std::size_t node_bytes) const;

  std::vector<int> local_columns_;
  int size_ = 0;
  Owned<PetscSF, PetscSFDestroy> links_;
};

}  // namespace fieldcast::fem
