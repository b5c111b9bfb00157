#pragma once

#include <optional>
#include <span>
#include <vector>

#include "campaign/worker_death.hpp"
#include "core/model.hpp"

namespace fieldcast::campaign {

/// Copies of one model that work at the same time. Workers are numbered from zero.
class Workers : public Model {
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

  /// Starts all workers afresh, and idle: after deal() or collect() has thrown the WorkerDeath of
  /// all, or to be rid of one that hangs.
  virtual void restart() = 0;
};

}  // namespace fieldcast::campaign
