#pragma once

#include <string>

#include "core/child.hpp"
#include "jobs/record.hpp"

namespace fieldcast::jobs {

/// A back end's refusal of a job, which no retry will change.
struct Refusal {
  std::string reason;
};

/// What starts a job's runner.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Hands over a new job without waiting for it. Returns why it waits. Throws Refusal.
  virtual std::string start(const Job& job) const = 0;

  /// For a job with no outcome and no live runner: starts it again if it must, or ends it if it
  /// cannot go on. Returns why it waits. Throws Refusal.
  virtual std::string tend(const Job& job) const = 0;

  /// Takes back a job that has its outcome. A runner ends by itself when it sees one. False
  /// if the back end did not hear of it.
  virtual bool withdraw(const Job& job) const = 0;
};

[[nodiscard]] const Backend& local_backend();
[[nodiscard]] const Backend& slurm_backend();

/// The command line of a job's runner.
[[nodiscard]] std::vector<std::string> runner_command(const Job& job);

/// The command that does the job's work.
[[nodiscard]] Launch work_launch(const Job& job);

/// This process's environment without the service's token, which a job's programs must not see.
[[nodiscard]] Environment job_environment();

/// The reason why a job that has used up its restarts failed.
[[nodiscard]] std::string out_of_restarts(const Job& job);

/// Present from the launch of a local runner until it holds its lease.
inline constexpr const char* launched_note = "launched";

}  // namespace fieldcast::jobs
