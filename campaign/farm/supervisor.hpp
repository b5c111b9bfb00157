#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "campaign/worker_death.hpp"
#include "core/descriptor.hpp"

// The death of one rank ends a whole MPI job. So a model that needs one rank lives outside the job,
// in a process that can be replaced.
namespace fieldcast::campaign {

/// Answers Envelopes until the orders end.
using Serve = std::function<void(LineReader& orders, const Descriptor& replies)>;

/// A forked child that answers this process's requests and dies with it. Forking avoids loading the
/// libraries again. Create it while this process has one thread, and so before MPI starts.
class Fork {
 public:
  explicit Fork(const Serve& serve);
  Fork(const Fork&) = delete;
  Fork& operator=(const Fork&) = delete;
  ~Fork() { finish(); }

  /// Sends a request and returns the reply, or nothing if the child has died.
  [[nodiscard]] std::optional<std::string> ask(const std::string& order);
  /// Closes the request stream, and waits for the child to exit.
  ExitStatus finish();

 private:
  pid_t process_ = 0;
  Descriptor orders_;
  std::optional<LineReader> replies_;
  ExitStatus ending_;
};

/// Passes JSON orders to a Fork. If that dies, the reply is {"error", "death": {crashed, killed}},
/// and another takes its place. The first order opens the model, so each replacement gets it again.
class Supervisor {
 public:
  explicit Supervisor(Serve serve) : serve_(std::move(serve)) {}

  [[nodiscard]] std::string answer(const std::string& order);

 private:
  [[nodiscard]] std::string report_death(bool may_blame_order);

  Serve serve_;
  std::optional<Fork> fork_;
  DeathWatch watch_;
  std::string opening_;
  std::string description_;  ///< The reply to `opening_`.
};

}  // namespace fieldcast::campaign
