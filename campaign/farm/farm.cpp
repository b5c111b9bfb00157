#include "campaign/farm/farm.hpp"

#include <thread>

#include "campaign/envelope.hpp"
#include "core/backoff.hpp"

namespace fieldcast::campaign {
namespace {

enum Tag { order_tag, reply_tag };

/// Ends a rank's service.
const std::string dismissal;

void send(MPI_Comm comm, int rank, Tag tag, const std::string& message) {
  MPI_Send(message.data(), static_cast<int>(message.size()), MPI_CHAR, rank, tag, comm);
}

/// A message that has arrived, with its sender. A blocking receive would spin on a whole core.
std::optional<Envelope> try_receive(MPI_Comm comm, Tag tag) {
  int arrived = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  // Open MPI's probe looks for a match before it reads the network, so one call can miss.
  for (int call = 0; call < 2 && arrived == 0; ++call)
    MPI_Improbe(MPI_ANY_SOURCE, tag, comm, &arrived, &handle, &status);
  if (arrived == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  Envelope envelope{status.MPI_SOURCE, std::string(size, '\0')};
  MPI_Mrecv(envelope.message.data(), size, MPI_CHAR, &handle, MPI_STATUS_IGNORE);
  return envelope;
}

void relay(MPI_Comm comm, int ranks, LineReader& orders, const Descriptor& replies) {
  const auto pass_on = [&](const Envelope& order) {
    if (order.rank != Envelope::every_rank) return send(comm, order.rank, order_tag, order.message);
    for (int rank = 0; rank < ranks; ++rank) send(comm, rank, order_tag, order.message);
  };
  for (Backoff backoff; !orders.ended();) {
    if (const auto reply = try_receive(comm, reply_tag)) {
      if (!replies.write(reply->line())) break;
    } else if (const auto line = orders.next(0)) {
      if (const auto order = Envelope::from(*line)) pass_on(*order);
    } else {
      backoff.pause();
      continue;
    }
    backoff = {};
  }
  pass_on({Envelope::every_rank, dismissal});
}

std::string await_order(MPI_Comm comm) {
  for (const Backoff backoff;; backoff.pause())
    if (auto order = try_receive(comm, order_tag)) return std::move(order->message);
}

}  // namespace

void serve_alone(LineReader& orders, const Descriptor& replies, const MessageHandler& answer) {
  while (!orders.ended())
    if (const auto order = Envelope::from(orders.next(-1).value_or("")))
      if (!replies.write(Envelope{0, answer(order->message)}.line())) return;
}

void serve_farm(MPI_Comm comm, LineReader& orders, const Descriptor& replies,
                const MessageHandler& answer) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  if (ranks == 1) return serve_alone(orders, replies, answer);

  MPI_Comm post = MPI_COMM_NULL;  // Keeps these messages apart from the model's own.
  MPI_Comm_dup(comm, &post);
  std::thread carrier;
  if (rank == 0) carrier = std::thread([&] { relay(post, ranks, orders, replies); });
  for (std::string order; (order = await_order(post)) != dismissal;)
    send(post, 0, reply_tag, answer(order));
  if (rank == 0) carrier.join();
  MPI_Comm_free(&post);
}

}  // namespace fieldcast::campaign
