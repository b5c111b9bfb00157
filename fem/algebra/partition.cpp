#include "fem/algebra/partition.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace fieldcast::fem {

Partition::Partition(MPI_Comm comm, int count) : comm_(comm) {
  int ranks = 1;
  MPI_Comm_size(comm, &ranks);
  MPI_Comm_rank(comm, &rank_);
  for (std::int64_t rank = 0; rank <= ranks; ++rank)
    starts_.push_back(static_cast<int>(count * rank / ranks));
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

Vectors Partition::gather(const Vectors& share) const {
  if (ranks() == 1) return share;
  std::vector<int> counts(ranks());
  for (int rank = 0; rank < ranks(); ++rank) counts[rank] = starts_[rank + 1] - starts_[rank];
  MPI_Datatype node = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(3 * static_cast<int>(share.cols()), MPI_DOUBLE, &node);
  MPI_Type_commit(&node);
  Vectors whole(3 * count(), share.cols());
  MPI_Allgatherv(share.data(), owned(), node, whole.data(), counts.data(), starts_.data(), node,
                 comm_);
  MPI_Type_free(&node);
  return whole;
}

double Partition::sum(double value) const {
  sum_in_place({&value, 1});
  return value;
}

void Partition::sum_in_place(std::span<double> values) const {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                comm_);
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
