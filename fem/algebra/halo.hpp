#pragma once

#include <petscsf.h>

#include "fem/algebra/partition.hpp"
#include "fem/algebra/petsc.hpp"

namespace fieldcast::fem {

/// The nodes of other ranks whose values this rank needs. Making it and fetching are collective.
class Halo {
 public:
  /// Each rank has the next `owned` nodes. `wanted` are in any order, and may repeat.
  Halo(const Communicator& team, int owned, std::vector<int> wanted);

  /// Ascending.
  [[nodiscard]] const std::vector<int>& nodes() const { return nodes_; }

  /// One number for each node.
  void fetch(const double* owned, double* fetched) const { exchange(owned, fetched, MPI_DOUBLE); }

  /// Three rows for each node.
  template <typename Scalar>
  [[nodiscard]] VectorsOf<Scalar> fetch(const VectorsOf<Scalar>& owned) const {
    VectorsOf<Scalar> fetched(3 * std::ssize(nodes_), owned.cols());
    exchange_bytes(owned.data(), fetched.data(), 3 * owned.cols() * sizeof(Scalar));
    return fetched;
  }

 private:
  void exchange(const void* owned, void* fetched, MPI_Datatype node) const;
  void exchange_bytes(const void* owned, void* fetched, std::size_t node_bytes) const;

  std::vector<int> nodes_;
  Owned<PetscSF, PetscSFDestroy> links_;
};

}  // namespace fieldcast::fem
