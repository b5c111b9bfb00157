#pragma once

#include <filesystem>
#include <string>

#include "jobs/jobs.hpp"
#include "jobs/record.hpp"

// How a submission becomes a job's folder.
namespace fieldcast::jobs {

/// The id of the job with this key.
[[nodiscard]] std::string id_of(const std::string& key);
[[nodiscard]] bool is_id(const std::string& text);

/// A new hidden folder, removed with its contents when this goes out of scope.
struct DraftFolder {
  explicit DraftFolder(const std::filesystem::path& parent);
  DraftFolder(const DraftFolder&) = delete;
  DraftFolder& operator=(const DraftFolder&) = delete;
  ~DraftFolder();

  std::filesystem::path path;
};

/// The job that a submission would be. Nothing is written.
[[nodiscard]] Job new_job(const Jobs& jobs, const Submission& submission);

/// Copies the job's files into `folder`, points the record at the copies, and checks the study.
void take_snapshot(JobRecord& record, const std::filesystem::path& folder, const StudyCheck& check);

/// Creates the job's folder atomically. False if another submission with the same key came first.
[[nodiscard]] bool put_on_record(Job& job, const StudyCheck& check);

}  // namespace fieldcast::jobs
