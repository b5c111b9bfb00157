#include "fem/algebra/partition.hpp"

#include <algorithm>
#include <numeric>

#include "core/random.hpp"

namespace fieldcast::fem {

Partition::Partition(MPI_Comm comm, int count) : Communicator(comm) {
  for (std::int64_t rank = 0; rank <= ranks(); ++rank)
    starts_.push_back(static_cast<int>(count * rank / ranks()));
}

Partition Partition::with_owned(int owned) const {
  Partition result = *this;
  result.starts_ = starts_of(owned);
  return result;
}

Partition Partition::of_subset(std::span<const int> subset) const {
  Partition result = *this;
  for (int& start : result.starts_)
    start = static_cast<int>(std::ranges::lower_bound(subset, start) - subset.begin());
  return result;
}

int Partition::owner(int item) const {
  return static_cast<int>(std::ranges::upper_bound(starts_, item) - starts_.begin()) - 1;
}

std::vector<int> Partition::starts_of(int count) const {
  std::vector<int> starts(starts_.size());
  MPI_Allgather(&count, 1, MPI_INT, &starts[1], 1, MPI_INT, comm());
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void Partition::gather_items(const void* own, void* all, std::size_t item_bytes,
                             const std::vector<int>& starts) const {
  std::vector<int> counts(ranks());
  for (int rank = 0; rank < ranks(); ++rank) counts[rank] = starts[rank + 1] - starts[rank];
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Allgatherv(own, counts[rank()], item, all, counts.data(), starts.data(), item, comm());
  MPI_Type_free(&item);
}

Vectors Partition::gather(const Vectors& share) const {
  if (alone()) return share;
  Vectors whole(3 * count(), share.cols());
  gather_items(share.data(), whole.data(), 3 * share.cols() * sizeof(double), starts_);
  return whole;
}

Vectors Partition::noise(int columns) const {
  Vectors result(3 * owned(), columns);
  for (int node = 0; node < owned(); ++node) {
    RandomStream stream(0, "noise", first() + node);
    for (double& value : std::span(&result(3 * node, 0), 3 * columns))
      value = stream.uniform() - 0.5;
  }
  return result;
}

}  // namespace fieldcast::fem
