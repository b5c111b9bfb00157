#pragma once

#include <functional>
#include <string>

#include "campaign/journal.hpp"
#include "campaign/workforce.hpp"

namespace fieldcast::campaign {

struct Progress {
  std::size_t total = 0;   ///< Distinct runs.
  std::size_t reused = 0;  ///< Found in the journal.
  std::size_t done = 0;    ///< The reused among them.
  std::size_t failed = 0;
  std::string latest_failure;  ///< The reason, if a run has failed since the last report.
};

struct CampaignOptions {
  std::string model_digest;   ///< Covers all that decides a result, beside its request.
  bool retry_failed = false;  ///< Whether failures in the journal are run again.
  std::function<void(const Progress&)> watch;  ///< Called several times a second by run().
};

/// A model that runs nothing twice. Results come from the journal if they are there. The rest are
/// dealt to workers as these come free, and recorded before a worker gets more.
class Campaign final : public Model {
 public:
  Campaign(Workforce& workers, Journal& journal, CampaignOptions options)
      : workers_(workers), journal_(journal), options_(std::move(options)) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return workers_.outputs(); }
  [[nodiscard]] Json provenance() const override;
  /// Unlike run(), this records no failure and reports no progress.
  [[nodiscard]] Result solve(const Request& request) override;
  /// The results are in the order of the requests, whichever worker ran them and when.
  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override;

 private:
  struct Job {
    std::string key;
    const Request* request;
  };
  void work_off(std::span<const Job> jobs, Progress& progress);
  [[nodiscard]] std::filesystem::path checkpoints() const;
  [[nodiscard]] Request with_checkpoint(const Job& job) const;
  void record(const Job& job, const Result& result);

  Workforce& workers_;
  Journal& journal_;
  CampaignOptions options_;
};

/// What a result is filed under.
[[nodiscard]] std::string result_key(const std::string& model_digest, const Request& request);

}  // namespace fieldcast::campaign
