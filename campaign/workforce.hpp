#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/model.hpp"

namespace fieldcast::campaign {

/// The workers are gone, and with them whatever they had in hand.
class WorkerDeath : public WorkError {
 public:
  WorkerDeath(const std::string& message, bool by_crash, std::vector<std::string> last_lines = {},
              bool by_kill = false)
      : WorkError("{}", message), crashed(by_crash), killed(by_kill), log(std::move(last_lines)) {}

  bool crashed;  ///< False if they may just as well have been killed from outside.
  bool killed;   ///< Whether it was by a signal that asks a process to end.
  std::vector<std::string> log;
};

/// Copies of one model that work at the same time. Workers are numbered from zero.
class Workforce : public Model {
 public:
  struct Delivery {
    int worker = 0;
    std::vector<Result> results;
  };

  [[nodiscard]] virtual int size() const = 0;

  /// Hands a batch to an idle worker and returns at once.
  virtual void deal(int worker, std::span<const Request> batch) = 0;

  /// The next batch to be finished, or nothing if none is within a fraction of a second.
  [[nodiscard]] virtual std::optional<Delivery> collect() = 0;

  /// Starts all workers afresh, and idle: after deal() or collect() has thrown WorkerDeath, or to
  /// be rid of one that hangs.
  virtual void restart() = 0;
};

}  // namespace fieldcast::campaign
