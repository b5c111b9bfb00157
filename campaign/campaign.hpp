#pragma once

#include <functional>
#include <string>
#include <unordered_set>

#include "campaign/dispatcher.hpp"
#include "campaign/journal.hpp"

namespace fieldcast::campaign {

/// Counts distinct runs, over all calls of Campaign::run().
struct Progress {
  std::size_t total = 0;   ///< Includes the runs announced by Campaign::expect_later().
  std::size_t reused = 0;  ///< Found in the journal.
  std::size_t done = 0;    ///< Includes the reused runs.
  std::size_t failed = 0;
  std::size_t pending = 0;  ///< Requested but not finished.
  std::optional<double> seconds_remaining;
  std::string latest_failure;  ///< The reason, if a run has failed since the last report.
};

struct CampaignOptions {
  /// A digest of everything that determines a result, except the request.
  std::string model_digest;
  bool retry_failed = false;                   ///< Whether failures in the journal are run again.
  std::function<void(const Progress&)> watch;  ///< Called several times a second by run().
  FailurePolicy failures;
  Notify notify = [](const std::string&) {};
};

/// A model that caches its results in a journal. Requests that are not in the journal are
/// dispatched to workers and recorded. Results come back without their fields, which stay on disk.
/// The notes of a failed result hold the end of its log.
class Campaign final : public Model {
 public:
  Campaign(Workers& workers, Journal& journal, CampaignOptions options)
      : workers_(workers), journal_(journal), options_(std::move(options)) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return workers_.outputs(); }
  [[nodiscard]] Json provenance() const override;
  /// Unlike run(), this records no failure and reports no progress.
  [[nodiscard]] Result solve(const Request& request) override;
  /// The results are in the order of the requests, whichever worker ran them and when.
  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override;

  /// Tells the progress report how many runs will follow the next call of run().
  void expect_later(std::size_t runs) { later_ = runs; }

 private:
  struct Job {
    std::string key;
    const Request* request;
  };
  [[nodiscard]] bool is_settled(const Job& job);
  void work_off(std::span<const Job> jobs);
  void report();
  [[nodiscard]] std::filesystem::path checkpoints() const;
  [[nodiscard]] Request with_checkpoint(const Job& job) const;
  void record(const Job& job, Result result);

  Workers& workers_;
  Journal& journal_;
  CampaignOptions options_;
  std::unordered_set<std::string> seen_;
  Progress progress_;
  std::size_t later_ = 0;
  std::optional<Stopwatch> working_;  ///< Started when the first job is dispatched.
  double last_finish_ = 0;            ///< In seconds on `working_`.
  bool told_of_damage_ = false;
};

/// The key of a result in the journal.
[[nodiscard]] std::string result_key(const std::string& model_digest, const Request& request);

}  // namespace fieldcast::campaign
