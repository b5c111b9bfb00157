#include "campaign/dispatcher.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace fieldcast::campaign {

void Dispatcher::run(std::size_t count) {
  Queue queue(count);
  std::iota(queue.begin(), queue.end(), 0);
  clear_assignments();
  work_off(std::move(queue), workers_.batch_size());
}

void Dispatcher::work_off(Queue queue, std::size_t largest_batch) {
  while (!queue.empty() || idle_.size() < assignments_.size()) {
    try {
      deal(queue, largest_batch);
      client_.tick();
      collect(queue);
    } catch (const WorkerDeath& death) {
      if (death.worker)
        survive_one(death, queue);
      else
        survive_all(death);
    }
    if (since_hang_check_.seconds() > 0.05) end_hangs(queue);
  }
}

void Dispatcher::deal(Queue& queue, std::size_t largest_batch) {
  for (; !idle_.empty() && !queue.empty(); idle_.pop_back()) {
    // Full batches are fastest, but not while another worker would be left with nothing.
    const auto share = (queue.size() + idle_.size() - 1) / idle_.size();
    const auto most = static_cast<std::ptrdiff_t>(std::clamp<std::size_t>(largest_batch, 1, share));
    const auto end = std::max(queue.begin() + 1,
                              std::find_if(queue.begin(), queue.begin() + most,
                                           [&](auto job) { return unbatched_.contains(job); }));
    const auto& assignment = assignments_[idle_.back()] = {{queue.begin(), end}};
    queue.erase(queue.begin(), end);
    std::vector<Request> batch;
    batch.reserve(assignment.jobs.size());
    for (const auto job : assignment.jobs) batch.push_back(client_.request(job));
    workers_.deal(idle_.back(), batch);
  }
}

void Dispatcher::collect(Queue& queue) {
  auto delivery = workers_.collect();
  if (!delivery) return;
  const auto jobs = std::exchange(assignments_.at(delivery->worker).jobs, {});
  for (std::size_t i = 0; i < jobs.size(); ++i)
    settle(jobs[i], std::move(delivery->results.at(i)), queue);
  idle_.push_back(delivery->worker);
}

void Dispatcher::settle(std::size_t job, Result result, Queue& queue) {
  if (result.ok())
    slowest_ = std::max(slowest_, result.seconds);
  else if (++tallies_[job].failures <= policy_.retries)
    return queue.push_front(job);
  client_.finish(job, std::move(result));
}

double Dispatcher::timeout() const {
  if (policy_.timeout > 0) return policy_.timeout;
  return slowest_ > 0 ? std::max(3600.0, 100 * slowest_) : INFINITY;
}

void Dispatcher::end_hangs(Queue& queue) {
  since_hang_check_ = {};
  const double limit = timeout();
  const auto overdue = [&](const Assignment& assignment) {
    return !assignment.jobs.empty() &&
           assignment.held.seconds() > limit * static_cast<double>(assignment.jobs.size());
  };
  if (std::none_of(assignments_.begin(), assignments_.end(), overdue)) return;

  Queue suspects;
  for (const auto& assignment : assignments_) {
    if (overdue(assignment) && assignment.jobs.size() == 1) {
      settle(assignment.jobs[0],
             {.failure = fmt::format("the run went past its timeout of {:g} s. If it needs longer, "
                                     "set model.timeout.",
                                     limit),
              .seconds = assignment.held.seconds()},
             queue);
    } else {
      auto& next = overdue(assignment) ? suspects : queue;
      next.insert(next.begin(), assignment.jobs.begin(), assignment.jobs.end());
    }
  }
  clear_assignments();
  workers_.restart();
  work_off(std::move(suspects), 1);
}

void Dispatcher::warn(const WorkerDeath& death, std::size_t repeats) const {
  client_.notify(fmt::format("warning: {} It starts again, and repeats {} {}.", death.what(),
                             repeats, repeats == 1 ? "run" : "runs"));
}

void Dispatcher::survive_one(const WorkerDeath& death, Queue& queue) {
  const auto assignment = std::exchange(assignments_.at(*death.worker), {});
  idle_.push_back(*death.worker);
  warn(death, assignment.jobs.size());
  unbatched_.insert(assignment.jobs.begin(), assignment.jobs.end());
  Queue again(assignment.jobs.begin(), assignment.jobs.end());
  if (again.size() == 1) judge_lone_death(assignment, death, again);
  queue.insert(queue.begin(), again.begin(), again.end());
}

void Dispatcher::survive_all(const WorkerDeath& death) {
  Queue suspects;
  for (const auto& assignment : assignments_)
    suspects.insert(suspects.end(), assignment.jobs.begin(), assignment.jobs.end());
  warn(death, suspects.size());
  if (suspects.size() == 1) {
    for (const auto& assignment : assignments_)
      if (!assignment.jobs.empty()) judge_lone_death(assignment, death, suspects);
  }
  clear_assignments();
  workers_.restart();
  if (suspects.size() > 1) {
    std::sort(suspects.begin(), suspects.end());
    const auto middle = suspects.begin() + std::ssize(suspects) / 2;
    work_off({suspects.begin(), middle}, workers_.batch_size());
    suspects.erase(suspects.begin(), middle);
  }
  work_off(std::move(suspects), workers_.batch_size());
}

// Nothing tells who sent a SIGKILL. But a run that brings it on itself does so every time and at
// the same stage, which no outsider does by chance.
void Dispatcher::judge_lone_death(const Assignment& assignment, const WorkerDeath& death,
                                  Queue& again) {
  constexpr int telling_kills = 4;
  const auto job = assignment.jobs[0];
  const double seconds = assignment.held.seconds();
  Result result{.seconds = seconds, .notes = death.log};
  if (death.crashed) {
    again.clear();
    result.failure = fmt::format("it crashed when run alone: {}", death.what());
    return settle(job, std::move(result), again);
  }
  auto& tally = tallies_[job];
  if (tally.kills > 0 && std::abs(seconds - tally.killed_after) < 0.25 * seconds + 0.1)
    ++tally.kills;
  else
    tally = {tally.failures, 1, seconds};
  if (tally.kills < telling_kills) return;
  again.clear();
  result.failure = fmt::format("it ended its worker at the same stage in {} runs alone: {}",
                               telling_kills, death.what());
  client_.finish(job, std::move(result));
}

void Dispatcher::clear_assignments() {
  assignments_.assign(workers_.size(), {});
  idle_.resize(assignments_.size());
  std::iota(idle_.rbegin(), idle_.rend(), 0);
}

}  // namespace fieldcast::campaign
