#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/cli/command.hpp"
#include "jobs/job.hpp"

// What the job commands share.
namespace fieldcast::cli {

/// The options that say what a job does and where.
class SubmissionOptions {
 public:
  /// With `own` after STUDY and before the words that follow "--".
  [[nodiscard]] std::vector<Option> options(bool needs_study, const std::vector<Option>& own);
  [[nodiscard]] jobs::Submission submission() const;

  std::filesystem::path store;

 private:
  jobs::Submission work_;
  std::string backend_;
  std::filesystem::path profile_;
  std::string measured_;
  std::vector<std::string> overrides_;
  std::optional<int> ranks_;
  std::optional<int> ranks_per_point_;
};

[[nodiscard]] Option job_argument(std::string& id);

/// "running: 12 of 40 points, about 3 min 10 s left".
[[nodiscard]] std::string state_text(const jobs::Status& status);

}  // namespace fieldcast::cli
