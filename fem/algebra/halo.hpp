#pragma once

#include <petscsf.h>

#include "fem/algebra/partition.hpp"
#include "fem/algebra/petsc.hpp"

namespace fieldcast::fem {

/// The ghost nodes: other ranks' nodes whose values this rank needs. All calls are collective.
class Halo {
 public:
  /// Ranks own consecutive ranges of `owned` nodes. `wanted` may be unsorted, and may repeat.
  Halo(const Communicator& team, int owned, std::vector<int> wanted);

  /// The global numbers of the ghost nodes, in ascending order.
  [[nodiscard]] const std::vector<int>& nodes() const { return nodes_; }

  /// Fetches the ghost values of a scalar field.
  void fetch(const double* owned, double* fetched) const { exchange(owned, fetched, MPI_DOUBLE); }

  /// Fetches the ghost values of vectors with three rows for each node.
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
