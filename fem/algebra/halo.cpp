#include "fem/algebra/halo.hpp"

#include <algorithm>

namespace fieldcast::fem {

Halo::Halo(const Communicator& team, int owned, std::vector<int> wanted) {
  if (team.alone()) return;
  std::sort(wanted.begin(), wanted.end());
  std::unique_copy(wanted.begin(), wanted.end(), std::back_inserter(nodes_));

  const std::vector<PetscInt> remote(nodes_.begin(), nodes_.end());
  Owned<PetscLayout, PetscLayoutDestroy> layout;
  check(PetscLayoutCreateFromSizes(team.comm(), owned, PETSC_DECIDE, 1, layout.out()));
  check(PetscSFCreate(team.comm(), links_.out()));
  check(PetscSFSetGraphLayout(links_, layout, static_cast<PetscInt>(remote.size()), nullptr,
                              PETSC_COPY_VALUES, remote.data()));
}

void Halo::exchange(const void* owned, void* fetched, MPI_Datatype node) const {
  if (links_ == nullptr) return;
  check(PetscSFBcastBegin(links_, node, owned, fetched, MPI_REPLACE));
  check(PetscSFBcastEnd(links_, node, owned, fetched, MPI_REPLACE));
}

void Halo::exchange_bytes(const void* owned, void* fetched, std::size_t node_bytes) const {
  if (links_ == nullptr) return;
  MPI_Datatype node = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(node_bytes / sizeof(int)), MPI_INT, &node);
  MPI_Type_commit(&node);
  exchange(owned, fetched, node);
  MPI_Type_free(&node);
}

}  // namespace fieldcast::fem
