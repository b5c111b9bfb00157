#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// The jobs of one store. All state is in its files, so any number of threads and processes may use
/// it at once, and any of them may be killed at any moment. Querying one of your own jobs also
/// recovers it: a job that never reached its back end, or whose process died, is started again. An
/// unknown id throws InputError.
class Jobs {
 public:
  /// An empty `store` is the default one. `program` is the `fieldcast` that new jobs run: by
  /// default the one beside this program, else the one on the PATH.
  explicit Jobs(const std::filesystem::path& store = {}, std::filesystem::path program = {});

  /// Takes a snapshot of the study and its files, and hands the job over without waiting for it.
  /// `check` may throw to refuse the study, overrides included. Throws InputError if SLURM refuses
  /// the job, or if the key stands for other work.
  Status submit(const Submission& submission, const StudyCheck& check = {}) const;

  [[nodiscard]] Status status(const std::string& id) const;
  /// The job that was submitted with `key`.
  [[nodiscard]] std::optional<Status> find(const std::string& key) const;
  /// Oldest first. A record that cannot be read is left out, and named to `notify`.
  [[nodiscard]] std::vector<Status> list(const Notify& notify = {}) const;

  /// Returns once the job has ended, or after `seconds`. `watch` sees each status on the way.
  Status wait(const std::string& id, double seconds,
              const std::function<void(const Status&)>& watch = {}) const;

  /// Checks that the artifact is whole and is the one that the job published. Throws WorkError
  /// unless the job has succeeded.
  [[nodiscard]] Collected collect(const std::string& id) const;

  /// Cancels a job. It has no effect on a job that has ended.
  Status cancel(const std::string& id) const;

  [[nodiscard]] const std::filesystem::path& store() const { return store_; }
  /// The `fieldcast` program that new jobs run. Throws InputError if it cannot be found.
  [[nodiscard]] std::filesystem::path program() const;

 private:
  std::filesystem::path store_;
  std::filesystem::path program_;
};

}  // namespace fieldcast::jobs
