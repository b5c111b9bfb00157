#include "campaign/campaign.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/files.hpp"
#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

/// Squares its input, fails on a negative one, and finishes its batches in a random order.
class Squarers final : public Workers {
 public:
  Squarers(int workers, std::size_t batch) : workers_(workers), batch_(batch) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return {{"square"}}; }
  [[nodiscard]] Json provenance() const override { return {}; }
  [[nodiscard]] std::size_t batch_size() const override { return batch_; }
  [[nodiscard]] int size() const override { return workers_; }

  Result solve(const Request& request) override {
    ++runs;
    if (request.inputs[0] < 0) throw WorkError("negative");
    Result result{.outputs = {request.inputs[0] * request.inputs[0]}};
    if (request.keep_fields)
      result.fields = {{"position", 3, std::vector(300, 0.5)},
                       {"u", 1, std::vector(100, request.inputs[0])}};
    return result;
  }
  void deal(int worker, std::span<const Request> batch) override {
    for (const auto& other : busy_) EXPECT_NE(other.worker, worker);
    batches.push_back(batch.size());
    busy_.push_back({worker, run(batch)});
    if (dies_alone && std::ranges::count(batch, std::vector{dies_at}, &Request::inputs) > 0) {
      busy_.back().results.clear();
      return;
    }
    for (const auto& request : batch) {
      if (request.inputs[0] == hangs_at) busy_.pop_back();
      poisoned_ = poisoned_ || request.inputs[0] == dies_at;
    }
  }
  std::optional<FinishedBatch> collect() override {
    if (deliveries_left-- == 0) throw std::logic_error("cut short");
    if (poisoned_) throw WorkerDeath("it died.", crashes, {"last words"});
    if (random_.uniform() < kill_rate) throw WorkerDeath("it was killed.", false);
    if (busy_.empty()) return std::nullopt;
    random_.shuffle(std::span(busy_));
    auto delivery = busy_.back();
    busy_.pop_back();
    if (!delivery.results.empty()) return delivery;
    WorkerDeath death("it died.", crashes);
    death.worker = delivery.worker;
    throw death;
  }

  void restart() override {
    ++restarts;
    busy_.clear();
    poisoned_ = false;
  }

  double dies_at = NAN;
  double hangs_at = NAN;
  bool crashes = true;      ///< Or else a death at `dies_at` looks like a kill.
  bool dies_alone = false;  ///< Or else it takes the other workers with it.
  double kill_rate = 0;
  int restarts = 0;
  int runs = 0;
  int deliveries_left = -1;
  std::vector<std::size_t> batches;

 private:
  int workers_;
  std::size_t batch_;
  std::vector<FinishedBatch> busy_;
  bool poisoned_ = false;
  RandomStream random_{1, "test"};
};

class CampaignTest : public testing::Test {
 protected:
  std::vector<Result> run(Squarers& workers, const CampaignOptions& options = {"model"}) {
    Journal journal(scratch.path(), {});
    return Campaign(workers, journal, options).run(requests);
  }
  /// Checks that just this point has failed, beside the negative one.
  static void expect_failures_at(const std::vector<Result>& results, std::size_t index) {
    for (std::size_t i = 1; i < results.size(); ++i) EXPECT_EQ(results[i].ok(), i != index) << i;
  }
  void SetUp() override {
    for (int i = 0; i < 20; ++i) requests.push_back({.inputs = {i - 1.0}});
  }

  Scratch scratch;
  std::vector<Request> requests;
};

TEST_F(CampaignTest, KeepsDesignOrderAndGoesOnPastAFailure) {
  Squarers workers(3, 2);
  const auto results = run(workers);
  EXPECT_EQ(results[0].failure, "negative");
  for (int i = 1; i < 20; ++i) EXPECT_EQ(results[i].outputs.at(0), (i - 1) * (i - 1));
}

TEST_F(CampaignTest, SplitsBatchesRatherThanLeaveAWorkerIdle) {
  Squarers workers(4, 8);
  run(workers);
  EXPECT_THAT(workers.batches, testing::ElementsAre(5, 5, 5, 5));
}

TEST_F(CampaignTest, RepeatsOnlyWhatWasInFlight) {
  Squarers first(3, 1);
  first.deliveries_left = 7;
  EXPECT_THROW(run(first), std::logic_error);
  Squarers second(2, 1);
  run(second);
  EXPECT_EQ(first.runs, 7 + 3);
  EXPECT_EQ(second.runs, 20 - 7);
}

TEST_F(CampaignTest, ReusesAResultOnlyForTheSameModelAndRequest) {
  Squarers workers(2, 1);
  const auto runs_for = [&](const CampaignOptions& options) {
    run(workers, options);
    return std::exchange(workers.runs, 0);
  };
  requests.push_back(requests[5]);
  EXPECT_EQ(runs_for({"model"}), 20);
  EXPECT_EQ(runs_for({"model"}), 0);
  EXPECT_EQ(runs_for({"model", true}), 1);
  EXPECT_EQ(runs_for({"another model"}), 20);
  requests[1].seed = 1;
  requests[2].fidelity.mesh = 1;
  requests[3].fidelity.time = 1;
  requests[4].inputs[0] += 1e-15;
  EXPECT_EQ(runs_for({"model"}), 4);
}

TEST_F(CampaignTest, RetriesAFailureBeforeItRecordsIt) {
  Squarers workers(2, 3);
  EXPECT_EQ(run(workers, {.failures = {.retries = 2}})[0].failure, "negative");
  EXPECT_EQ(workers.runs, 20 + 2);
}

TEST_F(CampaignTest, SetsAsideOnlyThePointThatKillsItsWorker) {
  for (const bool crashes : {true, false}) {
    for (const int count : {1, 3, 8}) {
      Squarers workers(count, 4);
      workers.dies_at = 6;
      workers.crashes = crashes;
      const CampaignOptions options{fmt::format("{} {}", crashes, count)};
      const auto results = run(workers, options);
      expect_failures_at(results, 7);
      EXPECT_THAT(results[7].failure, AllOf(HasSubstr("alone"), HasSubstr("it died")));
      EXPECT_THAT(results[7].notes, testing::ElementsAre("last words"));
      EXPECT_LE(workers.restarts, 5 + (crashes ? 1 : 4));  // Five halvings single out one of 20.

      workers.restarts = 0;
      run(workers, options);
      EXPECT_EQ(workers.restarts, 0);
    }
  }
}

TEST_F(CampaignTest, RepeatsOnlyTheBatchOfAWorkerThatDiesAlone) {
  Squarers workers(3, 4);
  workers.dies_at = 6;
  workers.dies_alone = true;
  expect_failures_at(run(workers), 7);
  EXPECT_EQ(workers.restarts, 0);
  EXPECT_EQ(workers.runs, 20 + 4);
}

TEST_F(CampaignTest, KillsFromOutsideCountAgainstNoPoint) {
  Squarers workers(3, 2);
  workers.kill_rate = 0.2;
  expect_failures_at(run(workers), 0);
  EXPECT_GT(workers.restarts, 1);
}

TEST_F(CampaignTest, EndsAPointThatHangsAndSparesItsBatch) {
  Squarers workers(2, 3);
  workers.hangs_at = 6;
  const auto results = run(workers, {.failures = {.retries = 1, .timeout = 0.1}});
  expect_failures_at(results, 7);
  EXPECT_THAT(results[7].failure, HasSubstr("timeout"));
}

TEST_F(CampaignTest, KeepsFieldsOnDiskAndMakesDamagedOnesAgain) {
  Squarers workers(2, 3);
  run(workers);
  for (auto& request : requests) request.keep_fields = true;
  EXPECT_TRUE(run(workers)[5].fields.empty());
  EXPECT_EQ(std::exchange(workers.runs, 0), 20 + 19);
  const auto file = scratch.path() / "fields";
  EXPECT_EQ(file_size(file), (300 + 19 * 100) * sizeof(double));

  std::fstream(file).seekp(5000) << "damage";
  resize_file(file, file_size(file) - 1000);
  std::string told;
  run(workers, {.model_digest = "model", .notify = [&](const std::string& text) { told += text; }});
  EXPECT_THAT(told, HasSubstr("damaged"));
  EXPECT_EQ(workers.runs, 3);
  const auto recorded = read_journal(scratch.path(), {});
  for (const auto& request : std::span(requests).subspan(1)) {
    const auto fields = recorded.fields(result_key("model", request)).value();
    EXPECT_EQ(fields.at(0).values, std::vector(300, 0.5));
    EXPECT_EQ(fields.at(1).values, std::vector(100, request.inputs[0]));
  }
}

}  // namespace
}  // namespace fieldcast::campaign
