#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "campaign/workers.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::campaign {

struct FailurePolicy {
  int retries = 0;
  /// The time limit of a run, in seconds. Zero means a hundred times the slowest run so far, and at
  /// least an hour.
  double timeout = 0;
};

/// Dispatches jobs to idle workers, and obtains a result for each even if it crashes its worker.
/// When one worker dies, its jobs are rerun singly while the others continue. When all die, their
/// jobs are bisected until the job that kills them is isolated.
class Dispatcher {
 public:
  struct Client {
    std::function<Request(std::size_t job)> request;
    /// Receives each job's final result, once, before its worker gets more work.
    std::function<void(std::size_t job, Result result)> finish;
    std::function<void()> tick;  ///< Called several times a second, while the workers are busy.
    Notify notify;
  };

  Dispatcher(Workers& workers, FailurePolicy policy, Client client)
      : workers_(workers), policy_(policy), client_(std::move(client)) {}

  /// Runs the jobs from 0 to count - 1.
  void run(std::size_t count);

 private:
  using Queue = std::deque<std::size_t>;
  struct Assignment {
    std::vector<std::size_t> jobs;
    Stopwatch held;
  };
  struct Tally {
    int failures = 0;
    int kills = 0;  ///< Consecutive kills, each about `killed_after` seconds into the job.
    double killed_after = 0;
  };

  void work_off(Queue queue, std::size_t largest_batch);
  void deal(Queue& queue, std::size_t largest_batch);
  void collect(Queue& queue);
  void settle(std::size_t job, Result result, Queue& queue);
  void end_hangs(Queue& queue);
  void survive_one(const WorkerDeath& death, Queue& queue);
  void survive_all(const WorkerDeath& death);
  void warn(const WorkerDeath& death, std::size_t repeats) const;
  void judge_lone_death(const Assignment& assignment, const WorkerDeath& death, Queue& again);
  void clear_assignments();
  [[nodiscard]] double timeout() const;

  Workers& workers_;
  FailurePolicy policy_;
  Client client_;
  std::vector<Assignment> assignments_;
  std::vector<int> idle_;
  std::unordered_map<std::size_t, Tally> tallies_;
  /// Jobs to run singly, because a worker died while it held them.
  std::unordered_set<std::size_t> unbatched_;
  double slowest_ = 0;
  Stopwatch since_hang_check_;
};

}  // namespace fieldcast::campaign
