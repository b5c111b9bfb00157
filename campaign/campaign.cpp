#include "campaign/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_set>

#include "core/digest.hpp"

namespace fieldcast::campaign {
namespace {

/// A sync takes longer than a trivial point, so it waits until there is this much work to lose.
constexpr double seconds_worth_a_sync = 0.05;

}  // namespace

std::string result_key(const std::string& model_digest, const Request& request) {
  return digest(fmt::format("{} {} {} {} {:a}", model_digest, request.fidelity.mesh,
                            request.fidelity.time, request.seed, fmt::join(request.inputs, " ")))
      .substr(0, 32);
}

Json Campaign::provenance() const { return workers_.provenance(); }

Result Campaign::solve(const Request& request) {
  const Job job{result_key(options_.model_digest, request), &request};
  if (const auto* known = journal_.find(job.key); known != nullptr && known->ok()) return *known;
  create_directories(checkpoints());
  auto result = workers_.solve(with_checkpoint(job));
  record(job, result);
  journal_.sync();
  return result;
}

std::vector<Result> Campaign::run(std::span<const Request> requests) {
  std::vector<std::string> keys;
  std::unordered_set<std::string> seen;
  std::vector<Job> jobs;
  Progress progress;
  for (const auto& request : requests) {
    const auto& key = keys.emplace_back(result_key(options_.model_digest, request));
    if (!seen.insert(key).second) continue;
    const auto* known = journal_.find(key);
    if (known == nullptr || (!known->ok() && options_.retry_failed))
      jobs.push_back({key, &request});
    else if (!known->ok())
      ++progress.failed;
  }
  progress.total = seen.size();
  progress.done = progress.reused = seen.size() - jobs.size();

  create_directories(checkpoints());
  work_off(jobs, progress);
  journal_.sync();
  std::error_code ignored;
  remove_all(checkpoints(), ignored);

  std::vector<Result> results;
  results.reserve(keys.size());
  for (const auto& key : keys) results.push_back(*journal_.find(key));
  return results;
}

void Campaign::work_off(std::span<const Job> jobs, Progress& progress) {
  std::vector<std::span<const Job>> in_hand(workers_.size());
  std::vector<int> idle(workers_.size());
  std::iota(idle.rbegin(), idle.rend(), 0);
  double unsynced_seconds = 0;

  while (true) {
    for (; !idle.empty() && !jobs.empty(); idle.pop_back()) {
      // Full batches are fastest, but not while another worker would be left with nothing.
      const auto share = (jobs.size() + idle.size() - 1) / idle.size();
      const auto count = std::clamp<std::size_t>(workers_.batch_size(), 1, share);
      std::vector<Request> batch;
      for (const auto& job : jobs.first(count)) batch.push_back(with_checkpoint(job));
      workers_.deal(idle.back(), batch);
      in_hand[idle.back()] = jobs.first(count);
      jobs = jobs.subspan(count);
    }
    if (unsynced_seconds >= seconds_worth_a_sync) {
      journal_.sync();
      unsynced_seconds = 0;
    }
    if (options_.watch) options_.watch(progress);
    progress.latest_failure.clear();
    if (progress.done == progress.total) return;

    const auto delivery = workers_.collect();
    if (!delivery) continue;
    const auto finished = in_hand.at(delivery->worker);
    for (std::size_t i = 0; i < finished.size(); ++i) {
      const auto& result = delivery->results.at(i);
      record(finished[i], result);
      unsynced_seconds += result.seconds;
      ++progress.done;
      if (result.ok()) continue;
      ++progress.failed;
      progress.latest_failure = result.failure;
    }
    idle.push_back(delivery->worker);
  }
}

std::filesystem::path Campaign::checkpoints() const {
  return absolute(journal_.folder()) / "in-flight";
}

Request Campaign::with_checkpoint(const Job& job) const {
  auto request = *job.request;
  request.checkpoint = checkpoints() / job.key;
  return request;
}

void Campaign::record(const Job& job, const Result& result) {
  journal_.append(job.key, *job.request, result);
  std::error_code ignored;
  remove(checkpoints() / job.key, ignored);
}

}  // namespace fieldcast::campaign
