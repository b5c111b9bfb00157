#include "campaign/trials.hpp"

#include <algorithm>

namespace fieldcast::campaign {
namespace {

using ByReplication = std::vector<std::vector<double>>;

double mean_of(const ByReplication& values, std::size_t output) {
  const double first = values[0][output];
  double sum = 0;
  for (const auto& row : values) sum += row[output] - first;
  return first + sum / static_cast<double>(values.size());
}

std::vector<double> standard_errors(const ByReplication& values) {
  const auto count = static_cast<double>(values.size());
  std::vector<double> errors(values[0].size());
  for (std::size_t output = 0; output < errors.size(); ++output) {
    const double mean = mean_of(values, output);
    double squares = 0;
    for (const auto& row : values) squares += (row[output] - mean) * (row[output] - mean);
    errors[output] = std::sqrt(squares / (count - 1) / count);
  }
  return errors;
}

void add_pooled(std::span<const Result> replications, Trials& trials) {
  const auto failed = std::find_if(replications.begin(), replications.end(),
                                   [](const Result& result) { return !result.ok(); });
  auto& pooled =
      trials.results.emplace_back(failed == replications.end() ? replications[0] : *failed);
  auto& errors = trials.errors.emplace_back();
  pooled.seconds = 0;
  for (const auto& result : replications) pooled.seconds += result.seconds;
  if (!pooled.ok()) {
    pooled.failure =
        fmt::format("replication {}: {}", failed - replications.begin() + 1, pooled.failure);
    return;
  }
  ByReplication values;
  for (const auto& result : replications) values.push_back(result.outputs);
  errors = standard_errors(values);
  trials.totals.resize(values.size(), std::vector<double>(errors.size()));
  for (std::size_t output = 0; output < errors.size(); ++output) {
    pooled.outputs[output] = mean_of(values, output);
    for (std::size_t i = 0; i < values.size(); ++i) trials.totals[i][output] += values[i][output];
  }
}

}  // namespace

void Trials::add(Model& model, const Design& design, std::span<const Point> more,
                 const Request& base, std::span<const std::size_t> estimated) {
  auto asked = point_requests(design, more, base);
  const auto each = design.runs_a_point();
  for (const auto point : estimated) asked[point * each].estimate_errors = true;
  auto given = model.run(asked);
  for (std::size_t first = 0; first < asked.size(); first += each) {
    asked[first].estimate_errors = false;
    requests.push_back(std::move(asked[first]));
    if (each == 1)
      results.push_back(std::move(given[first]));
    else
      add_pooled(std::span(given).subspan(first, each), *this);
  }
}

std::vector<Point> Trials::points() const {
  std::vector<Point> points;
  points.reserve(requests.size());
  for (const auto& request : requests) points.push_back(request.inputs);
  return points;
}

std::vector<Run> Trials::runs() const {
  std::vector<Run> runs(requests.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    runs[i].inputs = requests[i].inputs;
    if (results[i].ok()) runs[i].outputs = results[i].outputs;
    if (!errors.empty()) runs[i].noise = errors[i];
  }
  return runs;
}

std::vector<double> Trials::shared_errors() const {
  if (totals.empty()) return {};
  const auto good =
      std::count_if(results.begin(), results.end(), [](const Result& each) { return each.ok(); });
  auto shared = standard_errors(totals);
  for (auto& error : shared) error /= static_cast<double>(good);
  return shared;
}

double Trials::seconds() const {
  double sum = 0;
  for (const auto& result : results) sum += result.seconds;
  return sum;
}

}  // namespace fieldcast::campaign
