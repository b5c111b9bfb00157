#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "app/pipeline/plan.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "campaign/workforce.hpp"

namespace fieldcast::app {

/// A study's model, living in the worker program. Errors there are thrown here as the same kind,
/// and every wait throws Stopped once a stop is asked for.
class WorkerPool final : public campaign::Workforce {
 public:
  /// Starts the workers and has them check the study. `notify` gets stray text from the launcher.
  /// `opening` is the order that opens the study: see Service.
  WorkerPool(const Plan& plan, Ranks ranks, Notify notify, const std::string& opening = "open");
  ~WorkerPool() override;

  [[nodiscard]] std::vector<Output> outputs() const override;
  [[nodiscard]] Json provenance() const override { return description_.at("provenance"); }
  [[nodiscard]] std::size_t batch_size() const override { return description_.at("batch_size"); }
  [[nodiscard]] Result solve(const Request& request) override;

  [[nodiscard]] int size() const override { return ranks_.together ? 1 : ranks_.count; }
  void deal(int worker, std::span<const Request> batch) override;
  [[nodiscard]] std::optional<Delivery> collect() override;

  /// The reply to the opening order.
  [[nodiscard]] const Json& description() const { return description_; }
  /// Gives every rank an order, and returns the first one's reply.
  [[nodiscard]] Json ask_all(const Json& order);

 private:
  struct Reply {
    int rank;
    Json body;
  };
  void send(int rank, const Json& order);
  [[nodiscard]] std::optional<Reply> receive();
  /// Sends an order, and waits for the reply of each rank that it went to.
  [[nodiscard]] Json ask(int rank, const Json& order);
  [[noreturn]] void report_death();

  Ranks ranks_;
  Notify notify_;
  Descriptor orders_;
  std::optional<LineReader> replies_;
  std::optional<Child> child_;
  int replies_due_ = 0;
  Json description_;
};

}  // namespace fieldcast::app
