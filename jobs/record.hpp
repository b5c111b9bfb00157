#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jobs/job.hpp"

// What a job keeps on disk. docs/jobs.md lists the files.
namespace fieldcast::jobs {

/// The newest layout of job records and schedules that this release reads.
inline constexpr int record_format = 1;

/// What was submitted. It never changes.
struct JobRecord {
  /// Its study and arguments name the snapshot's files, relative to the job's folder.
  Submission work;
  std::string name;
  /// Distinguishes a repeated submission from different work with the same key.
  std::string request_digest;
  std::filesystem::path program;
  std::string slurm_conf;  ///< $SLURM_CONF at submission.
  bool owns_folder = false;
  double submitted = 0;
};

/// How a job ended.
struct JobOutcome {
  State state = State::failed;
  std::string reason;
  std::string artifact;  ///< Relative to the store, if it lies there.
  std::string sha256;
  Time finished = 0;
};

/// The stored definition of a schedule.
struct Schedule {
  std::string name;
  Submission work;       ///< With absolute paths. Each run takes its own snapshot of them.
  std::string calendar;  ///< In cron's five fields; empty for none.
  std::vector<std::string> events;
  Time created = 0;
};

void write_record(const std::filesystem::path& folder, const JobRecord& record);
void write_schedule(const std::filesystem::path& file, const Schedule& schedule);
[[nodiscard]] Schedule read_schedule(const std::filesystem::path& file);

/// One job's folder.
class Job {
 public:
  /// Throws InputError if the record is damaged or too new.
  explicit Job(std::filesystem::path folder);
  Job(std::filesystem::path folder, JobRecord contents);

  [[nodiscard]] std::string id() const { return folder_.filename(); }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path store() const { return folder_.parent_path().parent_path(); }
  [[nodiscard]] std::filesystem::path log() const { return folder_ / "log"; }
  [[nodiscard]] std::filesystem::path result() const { return folder_ / "result.json"; }
  /// Whoever runs the job holds a lease on this.
  [[nodiscard]] std::filesystem::path runner() const { return folder_ / "runner"; }
  /// Empty unless the command has a run folder.
  [[nodiscard]] std::filesystem::path run_folder() const;
  [[nodiscard]] const Profile& profile() const { return record.work.profile; }
  /// Whether this user submitted the job. Another user's job is never started, since it would run
  /// with this user's rights.
  [[nodiscard]] bool is_own() const;

  /// A one-line file in the folder; empty if there is none.
  [[nodiscard]] std::string note(const std::string& name) const;
  void set_note(const std::string& name, const std::string& text) const;
  [[nodiscard]] int starts() const;

  [[nodiscard]] std::optional<JobOutcome> outcome() const;
  [[nodiscard]] bool has_ended() const;
  /// Records the outcome, unless one is already recorded.
  void end(JobOutcome outcome) const;
  [[nodiscard]] std::optional<JobProgress> progress() const;
  /// The "artifact" in the command's result; empty if it names none.
  [[nodiscard]] std::filesystem::path artifact_in_result() const;

  JobRecord record;

 private:
  std::filesystem::path folder_;
};

/// The file in which the runner records its phase: one of the two values below, or why the job is
/// pending.
inline constexpr const char* phase_note = "phase";
inline constexpr const char* phase_running = "running";
inline constexpr const char* phase_ended_by_slurm = "SLURM ended it";

/// Whether this user owns the file.
[[nodiscard]] bool is_own_file(const std::filesystem::path& file);
/// The first line of a file; empty if there is none.
[[nodiscard]] std::string first_line_of(const std::filesystem::path& file);
/// Seconds since 1970, with their fraction.
[[nodiscard]] double now();

}  // namespace fieldcast::jobs
