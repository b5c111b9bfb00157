#pragma once

#include <mpi.h>

#include <functional>
#include <span>

namespace fieldcast::fem {

/// The ranks that share one solve. Every call that combines values or does work is collective.
class Communicator {
 public:
  explicit Communicator(MPI_Comm comm);

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] bool alone() const { return ranks_ == 1; }

  void sum_in_place(std::span<double> values) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double max(double value) const;

  /// Runs `work`, which must not communicate. If it throws on any rank, it throws on all.
  void together(const std::function<void()>& work) const;
  /// Runs `work` on the first rank only. If it throws there, it throws on all ranks.
  void on_first_rank(const std::function<void()>& work) const;

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int ranks_ = 1;
};

}  // namespace fieldcast::fem
