#include "runtime/predictor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "runtime/parallel/threads.hpp"
#include "runtime/surrogate/surrogate.hpp"
#include "runtime/validity/error_budget.hpp"

namespace fieldcast {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();
/// Points for each task of a batch: enough to outweigh starting a thread.
constexpr std::size_t task_points = 96 * Whitener::group;

void require_sizes(bool they_match) {
  if (!they_match)
    throw std::invalid_argument("The spans do not match the surrogate's inputs and outputs.");
}

/// Calls work(own, begin, end) on parts of [0, count), each with a copy of the predictor.
template <typename Work>
void share_out(const Predictor& predictor, std::size_t count, int threads, const Work& work) {
  parallel_for((count + task_points - 1) / task_points, threads, [&](std::size_t task) {
    Predictor own(predictor);
    work(own, task * task_points, std::min(count, (task + 1) * task_points));
  });
}

Verdict locate(const Surrogate& model, const double* point, double* unit, Workspace& work) {
  if (const auto verdict = model.box.check(point); verdict.status != Status::ok) return verdict;
  const auto& inputs = model.box.inputs();
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (inputs[i].integer && std::abs(point[i] - std::round(point[i])) > 1e-9)
      return {Status::refused, Cause::outside_range, i, point[i]};
  // The index counts constraints from one. Zero means that no training data lie near.
  for (std::size_t i = 0; i < model.constraints.size(); ++i)
    if (!model.constraints[i].holds(point)) return {Status::refused, Cause::no_data, i + 1};
  model.box.to_unit(point, unit);
  if (!model.support.contains({unit, model.box.dimensions()}, work))
    return {Status::refused, Cause::no_data};
  if (model.failures.contains(unit, work)) return {Status::refused, Cause::runs_failed};
  return {};
}

}  // namespace

std::string_view to_string(Status status) {
  return status == Status::ok ? "ok" : status == Status::uncertain ? "uncertain" : "refused";
}

std::string_view Verdict::fallback() const {
  switch (cause) {
    case Cause::none:
      return "";
    case Cause::wide_spread:
      return "Allow for the interval, or run the full model at this point.";
    case Cause::not_a_number:
      return "Supply a number, or hold the last good prediction.";
    case Cause::runs_failed:
      return "Find out why the full model fails here, or move towards runs that succeeded.";
    case Cause::failed_gate:
      return "Use a version that passed its quality gate, or run the full model at this point.";
    case Cause::missed_nearby:
      return "Run the full model at this point, or build again with more runs or a narrower range.";
    case Cause::coarse_mesh:
      return "Allow for the interval, or build again on a finer mesh. More runs will not help.";
    case Cause::singular:
      return "Round the corner, spread the load or support over a surface, or read the output "
             "further away.";
    case Cause::past_limit:
      return "Lower the load, or use an elastic-plastic model.";
    default:
      return "Run the full model at this point, or retrain with runs that cover it.";
  }
}

Predictor::Predictor(const Artifact& artifact)
    : model_(std::make_shared<Surrogate>(from_artifact(artifact))),
      budget_(std::make_shared<ErrorBudget>(artifact, inputs())),
      work_(std::make_unique<Workspace>(model_->extents())) {}

Predictor::Predictor(const Predictor& other)
    : model_(other.model_),
      budget_(other.budget_),
      work_(std::make_unique<Workspace>(model_->extents())) {}

Predictor::~Predictor() = default;

const std::vector<Input>& Predictor::inputs() const { return model_->box.inputs(); }
const std::vector<Output>& Predictor::outputs() const { return model_->outputs; }

Verdict Predictor::check(std::span<const double> point) {
  require_sizes(point.size() == inputs().size());
  return locate(*model_, point.data(), work_->units[0], *work_);
}

void Predictor::predict_group(const double* points, std::size_t count, Estimate* estimates,
                              Verdict* verdicts) {
  const auto& responses = model_->responses;
  std::fill_n(estimates, count * responses.size(), no_estimate);
  std::array<std::size_t, Whitener::group> accepted{};
  std::size_t inside = 0;
  for (std::size_t i = 0; i < count; ++i) {
    verdicts[i] = locate(*model_, points + i * inputs().size(), work_->units[inside], *work_);
    if (verdicts[i].status == Status::ok) accepted[inside++] = i;
  }
  for (std::size_t output = 0; output < responses.size(); ++output) {
    std::array<Moments, Whitener::group> moments;
    responses[output].moments(inside, *work_, moments.data());
    for (std::size_t k = 0; k < inside; ++k) {
      const auto& estimate = estimates[accepted[k] * responses.size() + output] =
          responses[output].estimate(moments[k]);
      auto& verdict = verdicts[accepted[k]];
      if (verdict.status == Status::ok && !responses[output].is_within_limit(estimate))
        verdict = {Status::uncertain, Cause::wide_spread, output, estimate.sd};
    }
  }
  for (std::size_t i = 0; i < count; ++i) {
    const std::span own(estimates + i * responses.size(), responses.size());
    auto& verdict = verdicts[i] = budget_->complete(verdicts[i], points + i * inputs().size(), own);
    // A nearby audit miss may have raised the model's standard deviation above its limit.
    for (std::size_t output = 0; output < own.size() && verdict.status == Status::ok; ++output)
      if (!responses[output].is_within_limit({own[output].mean, own[output].model}))
        verdict = {Status::uncertain, Cause::wide_spread, output, own[output].model};
  }
}

Verdict Predictor::predict(std::span<const double> point, std::span<Estimate> estimates) {
  require_sizes(point.size() == inputs().size() && estimates.size() == outputs().size());
  Verdict verdict;
  predict_group(point.data(), 1, estimates.data(), &verdict);
  return verdict;
}

void Predictor::predict(std::span<const double> points, std::span<Estimate> estimates,
                        std::span<Verdict> verdicts, int threads) const {
  const auto count = verdicts.size(), width = inputs().size(), results = outputs().size();
  require_sizes(points.size() == count * width && estimates.size() == count * results);
  share_out(*this, count, threads, [&](Predictor& own, std::size_t begin, std::size_t end) {
    for (auto i = begin; i < end; i += Whitener::group)
      own.predict_group(&points[i * width], std::min(Whitener::group, end - i),
                        &estimates[i * results], &verdicts[i]);
  });
}

void Predictor::write_means(const Verdict& verdict, double* results) {
  for (const auto& response : model_->responses)
    *results++ = verdict.status == Status::ok ? response.mean(work_->units[0], *work_) : no_value;
}

Verdict Predictor::mean(std::span<const double> point, std::span<double> means) {
  require_sizes(means.size() == outputs().size());
  const auto verdict = check(point);
  write_means(verdict, means.data());
  return budget_->gated(verdict);
}

void Predictor::batch_means(std::span<const double> points, std::span<double> results, int threads,
                            bool whole_box) const {
  const auto width = inputs().size(), count = points.size() / width;
  require_sizes(points.size() == count * width && results.size() == count * outputs().size());
  share_out(*this, count, threads, [&](Predictor& own, std::size_t begin, std::size_t end) {
    for (auto i = begin; i < end; ++i) {
      const auto point = points.subspan(i * width, width);
      if (whole_box) model_->box.to_unit(point.data(), own.work_->units[0]);
      own.write_means(whole_box ? model_->box.check(point.data()) : own.check(point),
                      &results[i * outputs().size()]);
    }
  });
}

void Predictor::means(std::span<const double> points, std::span<double> results,
                      int threads) const {
  batch_means(points, results, threads, false);
}

void Predictor::means_in_box(std::span<const double> points, std::span<double> results,
                             int threads) const {
  batch_means(points, results, threads, true);
}

Verdict Predictor::gradient(std::span<const double> point, std::span<double> slopes) {
  require_sizes(slopes.size() == point.size() * outputs().size());
  const auto verdict = check(point);
  std::fill(slopes.begin(), slopes.end(), no_value);
  for (std::size_t output = 0; verdict.status == Status::ok && output < outputs().size();
       ++output) {
    model_->responses[output].gradient(work_->units[0], model_->box.dimensions(), *work_);
    model_->box.from_unit_slopes(point.data(), work_->unit_slopes[0],
                                 &slopes[output * point.size()]);
  }
  return budget_->gated(verdict);
}

std::string Predictor::reason(const Verdict& verdict) const {
  if (auto own = budget_->reason(verdict); !own.empty()) return own;
  switch (verdict.cause) {
    case Cause::none:
      return "";
    case Cause::wide_spread:
      if (const auto& own = model_->responses[verdict.index]; verdict.value <= own.spread_limit)
        return fmt::format("the standard deviation of {} is {:.3g}, above {:.2g}% of its value",
                           outputs()[verdict.index].name, verdict.value,
                           100 * own.relative_spread_limit);
      return fmt::format("the standard deviation of {} is {:.3g}, above its limit of {:.3g}",
                         outputs()[verdict.index].name, verdict.value,
                         model_->responses[verdict.index].spread_limit);
    case Cause::runs_failed:
      return "runs of the full model failed in this region";
    case Cause::no_data:
      if (verdict.index > 0 && verdict.index <= model_->constraints.size())
        return "the inputs break the constraint " + model_->constraints[verdict.index - 1].text();
      return "each input is in its range, but the training data hold no such combination";
    default:
      const auto& input = inputs()[verdict.index];
      if (input.integer && verdict.value > input.low && verdict.value < input.high)
        return fmt::format("input {} is {:.12g}, not a whole number", input.name, verdict.value);
      if (verdict.cause == Cause::outside_range && input.low == input.high)
        return fmt::format("input {} is {:.9g}, but was {:.9g} in every training run", input.name,
                           verdict.value, input.low);
      return model_->box.reason(verdict);
  }
}

}  // namespace fieldcast
