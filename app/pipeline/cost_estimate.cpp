#include "app/pipeline/cost_estimate.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "app/pipeline/campaign_run.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/reference_point.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/records.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::app {
namespace {

constexpr int most_trials = 3;
constexpr double seconds_for_trials = 5;

/// The disk space of one run. The factor of three covers the tables derived from the journal.
double bytes_of_run(const Request& request, const Result& result) {
  auto bytes = 3 * (campaign::to_record(request).dump().size() +
                    campaign::one_line(campaign::to_record(result)).size());
  for (const auto& field : result.fields) bytes += field.values.size() * sizeof(double);
  return static_cast<double>(bytes);
}

/// Runs a few batches, and returns the time of a point in each batch that had a success.
std::vector<double> try_batches(WorkerPool& worker, std::span<const Request> requests,
                                CostEstimate& cost, const Notify& notify) {
  std::vector<double> times;
  const Stopwatch trials;
  for (int trial = 0; trial < most_trials && !requests.empty(); ++trial) {
    if (!times.empty() && trials.seconds() > seconds_for_trials) break;
    const auto count = std::clamp<std::size_t>(worker.batch_size(), 1, requests.size());
    const Stopwatch stopwatch;
    worker.deal(0, requests.first(count));
    auto delivery = worker.collect();
    while (!delivery) delivery = worker.collect();

    bool succeeded = false;
    for (const auto& result : delivery->results) {
      ++cost.tried;
      cost.unknowns = std::max(cost.unknowns, result.unknowns);
      cost.disk_bytes = std::max(cost.disk_bytes, bytes_of_run(requests[0], result));
      succeeded = succeeded || result.ok();
      if (!result.ok()) notify(fmt::format("Point {} failed: {}", cost.tried, result.failure));
    }
    if (succeeded) times.push_back(stopwatch.seconds() / static_cast<double>(count));
    requests = requests.subspan(count);
  }
  if (times.empty()) throw WorkError("each of the {} points tried has failed.", cost.tried);
  return times;
}

}  // namespace

CostEstimate estimate_cost(Plan plan, const RunOptions& options) {
  plan.check_for_campaign();
  restore_reference(plan, options.folder, options.notify);
  const auto& design = *plan.design;
  CostEstimate cost;
  {
    const Stopwatch start;
    WorkerPool worker(plan, options.ranks(1), options.notify);
    cost.wall_seconds = start.seconds();
    show_body(plan, worker.provenance(), options.notify);
    const auto experiment = experiment_of(plan, options, model_provenance(plan, worker));
    const auto& model = experiment.model_digest;
    const auto requests = campaign::point_requests(
        design, campaign::first_points(experiment).points, experiment.base);
    // Adaptive and multi-fidelity designs may run up to their whole budget of points.
    const bool budgeted = design.type == "adaptive" || design.cheap;
    cost.points = std::max(requests.size(), budgeted ? design.count * design.runs_a_point() : 0);
    const auto recorded = campaign::read_journal(options.folder, options.notify).results;
    for (const auto& request : requests) {
      const auto known = recorded.find(campaign::result_key(model, request));
      if (known != recorded.end() && (known->second.ok() || !options.retry_failed)) ++cost.recorded;
    }

    // The first batch also pays for what a model prepares once, so it counts only if it is alone.
    const auto times = try_batches(worker, requests, cost, options.notify);
    const auto later = std::span(times).subspan(times.size() > 1 ? 1 : 0);
    for (const double time : later)
      cost.seconds_per_point += time / static_cast<double>(later.size());
    cost.wall_seconds += std::max(0.0, times[0] - cost.seconds_per_point);
  }
  const auto left = static_cast<double>(cost.points - cost.recorded);
  cost.core_seconds = left * cost.seconds_per_point * options.ranks_per_point;
  cost.wall_seconds += std::ceil(left / options.workers) * cost.seconds_per_point;

  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  cost.bytes_per_worker = 1024.0 * static_cast<double>(usage.ru_maxrss) * options.ranks_per_point;
  constexpr double own_bytes = 50e6;
  constexpr double own_bytes_per_run = 3e3;
  const auto runs = static_cast<double>(cost.points);
  cost.memory_bytes =
      cost.bytes_per_worker * options.workers + own_bytes + own_bytes_per_run * runs;
  cost.disk_bytes = cost.disk_bytes * runs + 1e6;  // With the report.
  return cost;
}

}  // namespace fieldcast::app
