#pragma once

#include <string>

#include "core/child.hpp"
#include "jobs/record.hpp"

namespace fieldcast::jobs {

/// A back end's refusal of a job, which no retry will change.
struct Refusal {
  std::string reason;
};

/// A way to run jobs: locally, or through SLURM.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Submits a new job without waiting for it. Returns why it is pending. Throws Refusal.
  virtual std::string start(const Job& job) const = 0;

  /// Recovers a job that has no outcome and no live runner: restarts it, or fails it if it cannot
  /// continue. Returns why it is pending. Throws Refusal.
  virtual std::string tend(const Job& job) const = 0;

  /// Removes a job that has an outcome from the back end's queue. False if the back end could not
  /// be reached. A runner exits by itself when it sees an outcome.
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

/// The name of a file that exists from a local runner's launch until it holds its lease.
inline constexpr const char* launched_note = "launched";

}  // namespace fieldcast::jobs
