#include "app/pipeline/audit.hpp"

#include <algorithm>
#include <cmath>

#include "app/pipeline/ridges.hpp"
#include "campaign/designs/space.hpp"

namespace fieldcast::app {
namespace {

/// An error beyond this many standard deviations is a miss.
constexpr double miss_sds = 3;
/// How far two solves of the same equations may differ, relative to the output's size.
constexpr double solver_noise = 1e-7;

/// The error that an artifact's stated tolerance allows in one output.
class ErrorBound {
 public:
  ErrorBound(const Manifest& manifest, std::size_t output, bool has_state,
             std::span<const FullRun> runs) {
    const auto& entry = manifest.outputs.at(output);
    const auto& kind = manifest.kind;
    const double tolerance = manifest.quality.value_or(QualityRecord()).tolerance.value_or(0);
    for (const auto& run : runs) largest = std::fmax(largest, std::abs(run.outputs[output]));
    // An output near zero is scaled by the largest output with the same unit.
    double largest_in_unit = 0;
    for (std::size_t other = 0; other < manifest.outputs.size(); ++other)
      if (manifest.outputs[other].unit == entry.unit && entry.unit != "Hz")
        for (const auto& run : runs)
          largest_in_unit = std::fmax(largest_in_unit, std::abs(run.outputs[other]));
    if (kind == "surrogate") {
      // A surrogate is gated by the study's [quality] limits, not by the audit.
      absolute_ = entry.spread_limit.value_or(HUGE_VAL);
    } else if (kind == "stepping") {
      is_gated = entry.unit == "C";
      absolute_ = is_gated ? tolerance : 0.02 * largest;
    } else if (has_state) {
      // A step load excites modes beyond any band, so the model's standard deviation is allowed
      // for.
      is_gated = true;
      absolute_ = std::max(tolerance, 0.1) * std::max(largest, 0.01 * largest_in_unit);
      sds_ = miss_sds;
    } else {
      is_gated = true;
      relative_ = tolerance;
      least_size_ = kind == "components" ? 0.1 * largest_in_unit
                                         : std::max(entry.least_size.value_or(0), 0.01 * largest);
    }
  }

  [[nodiscard]] double limit(double actual, double sd) const {
    return absolute_ + sds_ * sd + relative_ * size(actual);
  }
  /// Zero unless the limit is relative.
  [[nodiscard]] double size(double actual) const {
    return relative_ > 0 ? std::max(std::abs(actual), least_size_) : 0;
  }

  bool is_gated = false;
  double largest = 0;

 private:
  double absolute_ = 0;
  double sds_ = 0;
  double relative_ = 0;
  double least_size_ = 0;
};

/// The worst that the audit has seen of one output.
struct Worst {
  double error = 0;
  double relative_error = 0;
  double measured = 0;  ///< With `limit`, at the run where their ratio is the greatest.
  double limit = INFINITY;
};

/// The region that a missed run casts doubt on, sized by the distance to the nearest other run.
AuditMiss miss_around(const std::vector<double>& site, std::span<const std::vector<double>> sites) {
  double square = 1;
  for (const auto& other : sites)
    if (other != site) square = std::min(square, campaign::squared_distance(site, other));
  AuditMiss miss{.low = site, .high = site, .fade = std::sqrt(square)};
  for (double& low : miss.low) low -= miss.fade / 4;
  for (double& high : miss.high) high += miss.fade / 4;
  return miss;
}

void raise_to(std::optional<double>& figure, double error) {
  if (figure && *figure < error) figure = error;
}

}  // namespace

std::vector<Estimate> held_answers(Evaluator& evaluator, std::span<const double> point,
                                   double seconds, bool from_rest) {
  std::vector<Estimate> estimates(evaluator.model().outputs().size());
  std::vector<double> rest(evaluator.model().initial_state().size());
  auto& stepper = evaluator.stepper();
  const bool refused = from_rest
                           ? stepper.step(rest, point, seconds).status == Status::refused ||
                                 stepper.read(rest, point, estimates).status == Status::refused
                           : evaluator.predict(point, estimates, seconds).status == Status::refused;
  if (refused) estimates.clear();
  return estimates;
}

Audit audit_artifact(Artifact& artifact, const Evidence& evidence) {
  auto& manifest = artifact.manifest;
  Evaluator evaluator(artifact);
  const auto& model = evaluator.model();
  const auto count = model.outputs().size();
  std::vector<ErrorBound> bounds;
  for (std::size_t i = 0; i < count; ++i)
    bounds.emplace_back(manifest, i, !model.initial_state().empty(), evidence.runs);
  const auto box = budget_box(model.inputs());
  std::vector<std::vector<double>> sites;
  for (const auto& run : evidence.runs)
    box.to_unit(run.point.data(), sites.emplace_back(box.dimensions()).data());

  Audit audit;
  const Ridges ridges(box, evidence, sites);
  std::vector<Worst> worst(count);
  std::size_t judged = 0;
  for (std::size_t r = 0; r < sites.size(); ++r) {
    const auto& run = evidence.runs[r];
    if (!run.audits) continue;
    const auto answers = held_answers(evaluator, run.point, run.seconds, evidence.from_rest);
    judged += answers.empty() ? 0 : 1;
    std::vector<double> missed(count);
    bool uncertain = false;
    for (std::size_t i = 0; i < answers.size(); ++i) {
      if (std::isnan(run.outputs[i])) continue;
      const double slack =
          (run.slack.empty() ? 0 : run.slack[i]) + solver_noise * bounds[i].largest;
      const double error = std::max(0.0, std::abs(answers[i].mean - run.outputs[i]) - slack);
      const double limit = bounds[i].limit(run.outputs[i], answers[i].sd);
      auto& own = worst[i];
      own.error = std::max(own.error, error);
      if (const double size = bounds[i].size(run.outputs[i]); size > 0)
        own.relative_error = std::max(own.relative_error, error / size);
      if (std::isinf(own.limit) || error * own.limit > own.measured * limit)
        own = {own.error, own.relative_error, error, limit};
      if (!(error > miss_sds * answers[i].sd)) continue;
      missed[i] = error;
      uncertain = uncertain || error > limit;
    }
    if (std::ranges::count(missed, 0.0) == std::ssize(missed)) continue;
    auto& miss =
        audit.misses.emplace_back(ridges.through(r).value_or(miss_around(sites[r], sites)));
    miss.sd = std::move(missed);
    miss.uncertain = uncertain;
  }

  std::vector<double> limits;
  for (std::size_t i = 0; i < count; ++i) {
    limits.push_back(bounds[i].limit(0, 0));
    auto& entry = manifest.outputs[i];
    raise_to(entry.accuracy.max_error, worst[i].error);
    raise_to(entry.accuracy.max_relative_error, worst[i].relative_error);
    if (bounds[i].is_gated && std::isfinite(worst[i].limit))
      audit.checks.push_back({entry.name, "audit_error", worst[i].limit, worst[i].measured,
                              worst[i].measured <= worst[i].limit});
  }
  if (evaluator.surrogate() != nullptr)
    std::ranges::move(ridges.unforeseen(limits), std::back_inserter(audit.misses));
  manifest.audit = AuditRecord{.runs = judged,
                               .failed_runs = evidence.failed_audit_runs,
                               .breakpoints = evidence.breakpoints.size(),
                               .misses = audit.misses.size()};
  return audit;
}

}  // namespace fieldcast::app
