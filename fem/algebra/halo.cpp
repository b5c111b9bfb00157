#include "fem/algebra/halo.hpp"

#include <algorithm>

namespace fieldcast::fem {

Halo::Halo(const Graph& pattern, const Partition& columns) : local_columns_(pattern.items) {
  if (columns.ranks() == 1) return;
  std::vector<PetscInt> remote;
  for (const int column : pattern.items)
    if (!columns.owns(column)) remote.push_back(column);
  std::sort(remote.begin(), remote.end());
  remote.erase(std::unique(remote.begin(), remote.end()), remote.end());
  size_ = static_cast<int>(remote.size());
  for (int& column : local_columns_)
    column = columns.owns(column)
                 ? column - columns.first()
                 : columns.owned() +
                       static_cast<int>(std::ranges::lower_bound(remote, column) - remote.begin());

  Owned<PetscLayout, PetscLayoutDestroy> layout;
  check(PetscLayoutCreateFromSizes(columns.comm(), columns.owned(), columns.count(), 1,
                                   layout.out()));
  check(PetscSFCreate(columns.comm(), links_.out()));
  check(PetscSFSetGraphLayout(links_, layout, size_, nullptr, PETSC_COPY_VALUES, remote.data()));
}

void Halo::exchange(const void* owned, void* fetched, std::size_t node_bytes) const {
  if (links_ == nullptr) return;
  MPI_Datatype node = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(node_bytes / sizeof(int)), MPI_INT, &node);
  MPI_Type_commit(&node);
  check(PetscSFBcastBegin(links_, node, owned, fetched, MPI_REPLACE));
  check(PetscSFBcastEnd(links_, node, owned, fetched, MPI_REPLACE));
  MPI_Type_free(&node);
}

}  // namespace fieldcast::fem
