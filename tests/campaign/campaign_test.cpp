#include "campaign/campaign.hpp"

#include <nlohmann/json.hpp>

#include "core/random.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::campaign {
namespace {

using namespace test;

/// Squares its input, fails on a negative one, and finishes its batches in a random order.
class Squarers final : public Workforce {
 public:
  Squarers(int workers, std::size_t batch) : workers_(workers), batch_(batch) {}

  [[nodiscard]] std::vector<Output> outputs() const override { return {{"square"}}; }
  [[nodiscard]] Json provenance() const override { return {}; }
  [[nodiscard]] std::size_t batch_size() const override { return batch_; }
  [[nodiscard]] int size() const override { return workers_; }

  Result solve(const Request& request) override {
    ++runs;
    if (request.inputs[0] < 0) throw WorkError("negative");
    return {.outputs = {request.inputs[0] * request.inputs[0]}};
  }
  void deal(int worker, std::span<const Request> batch) override {
    for (const auto& other : busy_) EXPECT_NE(other.worker, worker);
    batches.push_back(batch.size());
    busy_.push_back({worker, run(batch)});
  }
  std::optional<Delivery> collect() override {
    if (deliveries_left-- == 0) throw std::logic_error("cut short");
    random_.shuffle(std::span(busy_));
    auto delivery = busy_.back();
    busy_.pop_back();
    return delivery;
  }

  int runs = 0;
  int deliveries_left = -1;
  std::vector<std::size_t> batches;

 private:
  int workers_;
  std::size_t batch_;
  std::vector<Delivery> busy_;
  RandomStream random_{1, "test"};
};

class CampaignTest : public testing::Test {
 protected:
  std::vector<Result> run(Squarers& workers, const CampaignOptions& options = {"model"}) {
    Journal journal(scratch.path(), {});
    return Campaign(workers, journal, options).run(requests);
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

}  // namespace
}  // namespace fieldcast::campaign
