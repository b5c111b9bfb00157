#pragma once

#include <mpi.h>

#include <functional>
#include <string>

#include "core/descriptor.hpp"

namespace fieldcast::campaign {

using MessageHandler = std::function<std::string(const std::string& message)>;

/// Collective. Each rank answers the Envelopes addressed to it until `orders` ends. A thread of
/// rank 0 carries them from `orders` and the replies to `replies`, so rank 0 works like the others,
/// and a reply gets out even while other ranks are stuck. Idle ranks sleep.
///
/// With several ranks, MPI must have been started with MPI_THREAD_MULTIPLE. `answer` must not
/// throw.
void serve_farm(MPI_Comm comm, LineReader& orders, const Descriptor& replies,
                const MessageHandler& answer);

/// Like serve_farm(), for a single worker without MPI.
void serve_alone(LineReader& orders, const Descriptor& replies, const MessageHandler& answer);

}  // namespace fieldcast::campaign
