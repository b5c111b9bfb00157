#include "app/pipeline/cost_estimate.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "app/pipeline/field_work.hpp"
#include "app/pipeline/provenance.hpp"
#include "app/pipeline/reference_point.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "campaign/records.hpp"
#include "core/stopwatch.hpp"

namespace fieldcast::app {
namespace {

constexpr int most_trials = 3;
constexpr double seconds_for_trials = 5;

/// Three times its line in the journal allows for the tables that are made from that.
double bytes_of_run(const Request& request, const Result& result) {
  auto bytes = 3 * (campaign::to_record(request).dump().size() +
                    campaign::one_line(campaign::to_record(result)).size());
  for (const auto& field : result.fields) bytes += field.values.size() * sizeof(double);
  return static_cast<double>(bytes);
}

/// Runs a few batches, and returns the time of a point in each batch that had a success.
std::vector<double> try_batches(WorkerPool& worker, std::span<const Request> requests,
                                CostEstimate& price, const Notify& notify) {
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
      ++price.tried;
      price.unknowns = std::max(price.unknowns, result.unknowns);
      price.disk_bytes = std::max(price.disk_bytes, bytes_of_run(requests[0], result));
      succeeded = succeeded || result.ok();
      if (!result.ok()) notify(fmt::format("Point {} failed: {}", price.tried, result.failure));
    }
    if (succeeded) times.push_back(stopwatch.seconds() / static_cast<double>(count));
    requests = requests.subspan(count);
  }
  if (times.empty()) throw WorkError("each of the {} points tried has failed.", price.tried);
  return times;
}

}  // namespace

CostEstimate price_study(Plan plan, const RunOptions& options) {
  plan.check_for_campaign();
  restore_reference(plan, options.folder, options.notify);
  const auto& design = *plan.design;
  CostEstimate price;
  {
    const Stopwatch start;
    WorkerPool worker(plan, options.ranks(1), options.notify);
    price.wall_seconds = start.seconds();
    show_body(plan, worker.provenance(), options.notify);
    const auto experiment = experiment_of(plan, options, model_provenance(plan, worker));
    const auto& model = experiment.model_digest;
    const auto requests = campaign::point_requests(
        design, campaign::first_points(experiment).points, experiment.base);
    // An adaptive design may spend its whole budget, and cheap runs spend their share of it.
    const bool budgeted = design.type == "adaptive" || design.cheap;
    price.points = std::max(requests.size(), budgeted ? design.count * design.runs_a_point() : 0);
    const auto recorded = campaign::read_journal(options.folder, options.notify).results;
    for (const auto& request : requests) {
      const auto known = recorded.find(campaign::result_key(model, request));
      if (known != recorded.end() && (known->second.ok() || !options.retry_failed))
        ++price.recorded;
    }

    // The first batch also pays for what a model prepares once, so it counts only if it is alone.
    const auto times = try_batches(worker, requests, price, options.notify);
    const auto later = std::span(times).subspan(times.size() > 1 ? 1 : 0);
    for (const double time : later)
      price.seconds_a_point += time / static_cast<double>(later.size());
    price.wall_seconds += std::max(0.0, times[0] - price.seconds_a_point);
  }
  const auto left = static_cast<double>(price.points - price.recorded);
  price.core_seconds = left * price.seconds_a_point * options.ranks_per_point;
  price.wall_seconds += std::ceil(left / options.workers) * price.seconds_a_point;

  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  price.bytes_a_worker = 1024.0 * static_cast<double>(usage.ru_maxrss) * options.ranks_per_point;
  constexpr double own_bytes = 50e6;
  constexpr double own_bytes_a_run = 3e3;
  const auto runs = static_cast<double>(price.points);
  price.bytes_in_all = price.bytes_a_worker * options.workers + own_bytes + own_bytes_a_run * runs;
  price.disk_bytes = price.disk_bytes * runs + 1e6;  // With the report.
  return price;
}

}  // namespace fieldcast::app
