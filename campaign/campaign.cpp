#include "campaign/campaign.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/digest.hpp"

namespace fieldcast::campaign {
namespace {

/// Syncs the journal when there is work enough to lose, and for at most a tenth of the time.
class SyncPace {
 public:
  void add(double seconds_of_work) { unsynced_ += seconds_of_work; }

  void offer(Journal& journal) {
    if (unsynced_ < 0.05 || since_.seconds() < 10 * cost_) return;
    since_ = {};
    journal.sync();
    cost_ = since_.seconds();
    unsynced_ = 0;
  }

 private:
  double unsynced_ = 0;
  double cost_ = 0;
  Stopwatch since_;
};

/// A run that fails for want of disk says nothing about its point.
void require_free_space(const std::filesystem::path& folder, const Result& failed) {
  constexpr std::uintmax_t least = 1 << 16;
  std::error_code unknown;
  const auto disk = space(folder, unknown);
  const auto says = [&](int error) {
    return failed.failure.find(std::generic_category().message(error)) != std::string::npos;
  };
  if ((!unknown && disk.capacity > 0 && disk.available < least) || says(ENOSPC) || says(EDQUOT))
    throw WorkError(
        "the disk is full, and a run has failed: {}\nWhat is recorded is safe. Free some space, "
        "and "
        "the same command resumes.",
        failed.failure);
}

}  // namespace

std::string result_key(const std::string& model_digest, const Request& request) {
  return digest(fmt::format("{} {} {} {} {:a}{}", model_digest, request.fidelity.mesh,
                            request.fidelity.time, request.seed, fmt::join(request.inputs, " "),
                            request.estimate_errors ? " with errors" : ""))
      .substr(0, 32);
}

Json Campaign::provenance() const { return workers_.provenance(); }

Result Campaign::solve(const Request& request) {
  const Job job{result_key(options_.model_digest, request), &request};
  if (!is_settled(job) || !journal_.find(job.key)->ok()) {
    create_directories(checkpoints());
    record(job, workers_.solve(with_checkpoint(job)));
    journal_.sync();
  }
  return *journal_.find(job.key);
}

std::vector<Result> Campaign::run(std::span<const Request> requests) {
  std::vector<std::string> keys;
  std::vector<Job> jobs;
  for (const auto& request : requests) {
    Job job{keys.emplace_back(result_key(options_.model_digest, request)), &request};
    if (!seen_.insert(job.key).second) continue;
    if (is_settled(job)) {
      ++progress_.reused;
      ++progress_.done;
      if (!journal_.find(job.key)->ok()) ++progress_.failed;
    } else {
      jobs.push_back(std::move(job));
    }
  }
  progress_.total = seen_.size() + std::exchange(later_, 0);
  progress_.pending = jobs.size();
  if (!jobs.empty()) work_off(jobs);
  report();

  std::vector<Result> results;
  results.reserve(keys.size());
  for (const auto& key : keys) results.push_back(*journal_.find(key));
  return results;
}

bool Campaign::is_settled(const Job& job) {
  const auto* known = journal_.find(job.key);
  if (known == nullptr) return false;
  if (!known->ok()) return !options_.retry_failed;
  const auto& recorded = journal_.recorded();
  if (!job.request->keep_fields || recorded.fields(job.key)) return true;
  if (recorded.field_entries.contains(job.key) && !std::exchange(told_of_damage_, true))
    options_.notify(fmt::format("{}: some fields are damaged. Their points are run again.",
                                journal_.folder().string()));
  return false;
}

void Campaign::work_off(std::span<const Job> jobs) {
  if (!working_) working_.emplace();
  SyncPace pace;
  const auto finish = [&](std::size_t job, Result result) {
    if (!result.ok()) {
      require_free_space(journal_.folder(), result);
      ++progress_.failed;
      progress_.latest_failure = result.failure;
    }
    pace.add(result.seconds);
    record(jobs[job], std::move(result));
    ++progress_.done;
    --progress_.pending;
    last_finish_ = working_->seconds();
  };
  const auto tick = [&] {
    pace.offer(journal_);
    report();
  };
  create_directories(checkpoints());
  Dispatcher(
      workers_, options_.failures,
      {[&](std::size_t job) { return with_checkpoint(jobs[job]); }, finish, tick, options_.notify})
      .run(jobs.size());
  journal_.sync();
  std::error_code ignored;
  remove_all(checkpoints(), ignored);
}

void Campaign::report() {
  if (progress_.done == progress_.total) {
    progress_.seconds_remaining = 0;
  } else if (working_ && progress_.done > progress_.reused) {
    const double end = last_finish_ * static_cast<double>(progress_.total - progress_.reused) /
                       static_cast<double>(progress_.done - progress_.reused);
    progress_.seconds_remaining = std::max(0.0, end - working_->seconds());
  }
  if (options_.watch) options_.watch(progress_);
  progress_.latest_failure.clear();
}

std::filesystem::path Campaign::checkpoints() const {
  return absolute(journal_.folder()) / "in-flight";
}

Request Campaign::with_checkpoint(const Job& job) const {
  auto request = *job.request;
  request.checkpoint = checkpoints() / job.key;
  return request;
}

void Campaign::record(const Job& job, Result result) {
  // A run with errors also answers the request without, unless that has its answer.
  auto plain = *job.request;
  plain.estimate_errors = false;
  const Job lesser{result_key(options_.model_digest, plain), &plain};
  const bool serves = job.request->estimate_errors &&
                      !(is_settled(lesser) && (!result.ok() || journal_.find(lesser.key)->ok()));
  journal_.append(job.key, *job.request, std::move(result), serves ? lesser.key : "");
  std::error_code ignored;
  remove(checkpoints() / job.key, ignored);
}

}  // namespace fieldcast::campaign
