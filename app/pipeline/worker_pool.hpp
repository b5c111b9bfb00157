#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "app/pipeline/plan.hpp"
#include "app/pipeline/worker_program.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::app {

/// A study's model, living in the worker program. Errors there are thrown here as the same kind,
/// and every wait throws Stopped once a stop is asked for.
class WorkerPool final : public campaign::Workers {
 public:
  /// Starts the workers and has them check the study. `notify` gets what they print.
  /// `opening` is the order that opens the study: see Service.
  WorkerPool(const Plan& plan, Ranks ranks, Notify notify, const std::string& opening = "open");

  /// The reply to the opening order.
  [[nodiscard]] const Json& description() const { return description_; }
  /// Gives every rank an order, and returns the first one's reply.
  [[nodiscard]] Json ask_all(const Json& order);
  /// Gives an order to the ranks of the first worker only.
  [[nodiscard]] Json ask_first(const Json& order) { return ask(order, false); }

  [[nodiscard]] std::vector<Output> outputs() const override;
  [[nodiscard]] Json provenance() const override { return description_.at("provenance"); }
  [[nodiscard]] std::size_t batch_size() const override { return description_.at("batch_size"); }
  [[nodiscard]] Result solve(const Request& request) override;

  [[nodiscard]] int size() const override { return ranks_.total() / ranks_.group(); }
  void deal(int worker, std::span<const Request> batch) override;
  [[nodiscard]] std::optional<FinishedBatch> collect() override;
  void restart() override;

 private:
  /// The replies of a worker's ranks, while some are still to come.
  struct PartialReply {
    int count = 0;
    Json leader;
    Stopwatch since_first;
  };
  /// Gives an order to the first worker, or to all, and waits for each of their ranks.
  [[nodiscard]] Json ask(const Json& order, bool all);
  void send(int worker, const Json& order);
  /// Parses a reply, and throws if it reports an error.
  [[nodiscard]] Json reply_body(const campaign::Envelope& reply);

  Ranks ranks_;
  Notify notify_;
  Json opening_;
  std::optional<WorkerProgram> program_;
  std::map<int, PartialReply> partial_replies_;  ///< By worker.
  Json description_;
  bool needs_restart_ = false;  ///< Set when a failed order leaves ranks dead or blocked.
};

}  // namespace fieldcast::app
