#include "fem/communicator.hpp"

#include "core/error.hpp"

namespace fieldcast::fem {

Communicator::Communicator(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &ranks_);
}

void Communicator::sum_in_place(std::span<double> values) const {
  if (alone()) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                comm_);
}

double Communicator::sum(double value) const {
  sum_in_place({&value, 1});
  return value;
}

double Communicator::max(double value) const {
  if (!alone()) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, comm_);
  return value;
}

void Communicator::together(const std::function<void()>& work) const {
  if (alone()) return work();
  std::string message;  // Starts with 'i' for an InputError, or 'w' for a WorkError.
  try {
    work();
  } catch (const InputError& error) {
    message = std::string("i") + error.what();
  } catch (const std::runtime_error& error) {
    message = std::string("w") + error.what();
  }
  const int teller = static_cast<int>(max(message.empty() ? -1 : rank_));
  if (teller < 0) return;
  int length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, teller, comm_);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, teller, comm_);
  if (message[0] == 'i') throw InputError({}, "{}", message.substr(1));
  throw WorkError("{}", message.substr(1));
}

void Communicator::on_first_rank(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace fieldcast::fem
