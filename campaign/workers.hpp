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
  struct FinishedBatch {
    int worker = 0;
    std::vector<Result> results;
  };

  [[nodiscard]] virtual int size() const = 0;

  /// Hands a batch to an idle worker and returns at once.
  virtual void deal(int worker, std::span<const Request> batch) = 0;

  /// The next finished batch, or nothing if none finishes within a fraction of a second.
  [[nodiscard]] virtual std::optional<FinishedBatch> collect() = 0;

  /// Restarts all workers. Call it after deal() or collect() reports that all have died, or to stop
  /// a worker that hangs.
  virtual void restart() = 0;
};

}  // namespace fieldcast::campaign
