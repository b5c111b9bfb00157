#pragma once

#include "jobs/jobs.hpp"
#include "tests/app/program.hpp"

namespace fieldcast::test {

/// Has all that a shell, SLURM or TOML might take for more than text.
inline const std::string odd_name = "it's \"a\" #1 100%j $HOME `id` é";

[[nodiscard]] std::string in_quotes(const std::string& word);

/// Real jobs of `s.toml`, a study of 12 points that costs next to nothing.
class JobTest : public ProgramTest {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] jobs::Jobs library() const;
  [[nodiscard]] std::string submit(const std::string& arguments);
  /// Until release(), every call of the model after the fourth waits.
  void hold() const;
  void release() const;
  [[nodiscard]] bool gets_stuck() const;
  /// The job's status once it has ended, or after ample time.
  [[nodiscard]] jobs::Status ending_of(const std::string& id) const;
  /// The process that runs the job; zero if there is none.
  [[nodiscard]] int runner_of(const std::string& id) const;
  /// Checks the job's table of results against the model's formula and the design.
  void expect_exact_results(const std::string& id);

  /// What a shell command prints, when run in the scratch folder.
  std::string shell(const std::string& command) const;
};

}  // namespace fieldcast::test
