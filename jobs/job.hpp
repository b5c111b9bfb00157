#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.hpp"
#include "jobs/profile.hpp"

namespace fieldcast::jobs {

/// Seconds since 1970.
using Time = std::int64_t;

/// New values for numbers in a study, by keys such as "design.points" or "inputs.E.range[2]". Lists
/// count from 1.
using Overrides = std::map<std::string, double>;

/// The commands that can be jobs.
inline const std::vector<std::string> job_commands{"run", "converge", "update", "solve",
                                                   "simulate"};

/// What a job is to do: `fieldcast COMMAND STUDY ARGUMENTS...`.
struct Submission {
  std::filesystem::path study;
  std::string command = "run";
  /// An argument that names a file, relative to the current folder, is replaced by the snapshot's
  /// copy.
  std::vector<std::string> arguments;
  Overrides overrides;
  /// If not empty, a second submission with this key gives the first one's job.
  std::string key;
  /// The folder of `run`; by default a new one. Jobs that share a folder take turns, and reuse each
  /// other's points.
  std::filesystem::path folder;
  int workers = 0;  ///< Zero for one on each core, or as many as the allocation holds.
  Profile profile;
  Time not_before = 0;
};

/// Throws InputError to refuse a study.
using StudyCheck = std::function<void(const std::filesystem::path&)>;

enum class State { queued, running, succeeded, failed, cancelled };
[[nodiscard]] std::string_view to_string(State state);

struct JobProgress {
  std::int64_t done = 0;
  std::int64_t total = 0;
  std::optional<double> seconds_remaining;  ///< Excludes any wait in the queue.
};

struct Status {
  std::string id;
  std::string name;  ///< The study's name.
  std::string command;
  std::string backend;
  std::string key;
  State state = State::queued;
  std::string reason;  ///< Why it waits, or why it failed.
  std::string slurm_id;
  bool own = true;  ///< Whether this user submitted it.
  int starts = 0;
  Time submitted = 0;
  Time not_before = 0;
  Time finished = 0;
  std::optional<JobProgress> progress;
  std::filesystem::path folder;  ///< The run folder, for the command `run`.
  std::filesystem::path log;

  [[nodiscard]] bool ended() const { return state != State::queued && state != State::running; }
};

/// The results of a successful job.
struct Collected {
  std::filesystem::path artifact;  ///< Empty if the command publishes none.
  std::string sha256;              ///< The artifact's checksum.
  std::string result;              ///< The JSON that the command printed.
};

[[nodiscard]] Json as_json(const Status& status);
/// The command's own result, with "sha256" if there is an artifact.
[[nodiscard]] Json as_json(const Collected& collected);

/// The time in ISO 8601, such as "2027-04-01T02:00:00Z".
[[nodiscard]] std::string time_text(Time time);

}  // namespace fieldcast::jobs
