#include "runtime/validity/error_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fieldcast {

namespace {

constexpr std::size_t most_budget_inputs = 100;

bool allowances_fit(const Allowances& allowances, MeshStudy mesh, std::size_t axes,
                    std::size_t outputs) {
  const auto sites = allowances.sites.size();
  const auto fits_site = [&](const auto& site) { return site.size() == axes; };
  const auto fits_output = [&](const MeshAllowance& error) {
    return sites > 0 && error.levels.size() == sites && error.ratios.size() == sites &&
           error.by_age.size() == (allowances.change_slots.empty() ? 0 : oldest_age + 1);
  };
  const auto fits_miss = [&](const AuditMiss& miss) {
    return fits_site(miss.low) && fits_site(miss.high) && miss.sd.size() == outputs &&
           miss.fade > 0;
  };
  return sites <= Allowances::most_sites &&
         (allowances.change_slots.empty() || allowances.change_slots.size() == 2) &&
         allowances.outputs.size() == (mesh == MeshStudy::studied ? outputs : 0) &&
         std::ranges::all_of(allowances.sites, fits_site) &&
         std::ranges::all_of(allowances.outputs, fits_output) &&
         std::ranges::all_of(allowances.misses, fits_miss);
}

/// Adds an independent error in quadrature, to each side separately, as an interval may be skewed.
void widen_estimate(Estimate& estimate, double sd) {
  const auto with = [](double a, double b) { return std::sqrt(a * a + b * b); };
  estimate.sd = with(estimate.sd, sd);
  estimate.low = estimate.mean - with(estimate.mean - estimate.low, interval_reach * sd);
  estimate.high = estimate.mean + with(estimate.high - estimate.mean, interval_reach * sd);
}

void keep_positive(Estimate& estimate) {
  if (estimate.mean >= 0) estimate.low = std::max(estimate.low, 1e-6 * estimate.mean);
}

}  // namespace

double speed_of(std::span<const double> state) {
  double square = 0;
  for (const double velocity : state.last(state.size() / 2)) square += velocity * velocity;
  return std::sqrt(square);
}

double age_of(std::span<const double> state, std::span<const std::size_t> slots) {
  const double share =
      std::ranges::max(slots) < state.size() ? state[slots[0]] / state[slots[1]] : 1;
  return share > 0 ? std::clamp(-std::log10(share), 0.0, 1.0 * oldest_age) : oldest_age;
}

Box budget_box(std::span<const Input> inputs) {
  inputs = inputs.first(std::min(inputs.size(), most_budget_inputs));
  return Box({inputs.begin(), inputs.end()});
}

ErrorBudget::ErrorBudget(const Artifact& artifact, std::span<const Input> inputs)
    : box_(budget_box(inputs)),
      outputs_(artifact.manifest.outputs.begin(), artifact.manifest.outputs.end()),
      allowances_(artifact.manifest.allowances.value_or(Allowances())),
      mesh_(artifact.manifest.mesh_study()),
      failed_gate_(artifact.manifest.failed_gate()) {
  if (!allowances_fit(allowances_, mesh_, box_.dimensions(), outputs_.size()))
    reject_damaged(artifact.file, "its allowances do not fit");
}

Verdict ErrorBudget::complete(const Verdict& own, const double* point,
                              std::span<Estimate> estimates, std::span<const double> state) const {
  if (own.status == Status::refused) {
    std::ranges::fill(estimates, no_estimate);
    return own;
  }
  for (auto& estimate : estimates) {
    estimate.model = estimate.sd;
    estimate.mesh = mesh_ == MeshStudy::not_studied ? NAN : 0;
  }
  std::array<double, most_budget_inputs> site;
  if (allowances_.sites.size() > 1 || !allowances_.misses.empty()) box_.to_unit(point, site.data());
  const auto missed = add_misses(site.data(), estimates);
  auto meshed = allowances_.outputs.empty() ? Verdict() : add_mesh(site.data(), state, estimates);

  for (std::size_t i = 0; i < std::min(estimates.size(), outputs_.size()); ++i)
    if (outputs_[i].limit && estimates[i].high > *outputs_[i].limit)
      meshed = {Status::uncertain, Cause::past_limit, i, estimates[i].high};
  // Causes that more runs can remove come first, since retraining acts on the cause.
  return gated(own.status != Status::ok ? own : missed.status != Status::ok ? missed : meshed);
}

Verdict ErrorBudget::add_misses(const double* site, std::span<Estimate> estimates) const {
  Verdict verdict;
  for (const auto& miss : allowances_.misses) {
    double square = 0;
    for (std::size_t k = 0; k < miss.low.size(); ++k)
      square += std::pow(std::max({miss.low[k] - site[k], site[k] - miss.high[k], 0.0}), 2);
    if (square >= miss.fade * miss.fade) continue;
    // A field has no estimates to widen.
    if (square == 0 && (miss.uncertain || estimates.empty()))
      verdict = {Status::uncertain, Cause::missed_nearby};
    const double weight = 1 - square / (miss.fade * miss.fade);
    for (std::size_t i = 0; i < estimates.size(); ++i) {
      // Overlapping misses usually show the same fault, so only the largest counts.
      auto& estimate = estimates[i];
      const double lacking = std::pow(weight * miss.sd[i], 2) - estimate.sd * estimate.sd;
      if (!(lacking > 0)) continue;
      // A skewed interval belongs to a quantity that stays positive.
      const bool stays_positive =
          estimate.low > 0 && estimate.high + estimate.low > 2 * (1 + 1e-12) * estimate.mean;
      widen_estimate(estimate, std::sqrt(lacking));
      if (stays_positive) keep_positive(estimate);
      estimate.model = estimate.sd;
    }
  }
  return verdict;
}

Verdict ErrorBudget::add_mesh(const double* site, std::span<const double> state,
                              std::span<Estimate> estimates) const {
  const auto& sites = allowances_.sites;
  std::array<double, Allowances::most_sites> weights;
  double total = 0;
  for (std::size_t j = 0; sites.size() > 1 && j < sites.size(); ++j) {
    double square = 0.02;
    for (std::size_t k = 0; k < sites[j].size(); ++k) square += std::pow(site[k] - sites[j][k], 2);
    total += weights[j] = 1 / (square * square);
  }
  const auto here = [&](const std::vector<double>& values) {
    if (sites.size() == 1) return values[0];
    double sum = 0;
    for (std::size_t j = 0; j < sites.size(); ++j) sum += weights[j] * values[j] * values[j];
    return std::sqrt(sum / total);
  };

  // When the amplitude has decayed to the fraction x, a frequency error causes an error in
  // proportion to x ln(1 / x). Relative to its maximum, that is at most 2 sqrt(x).
  const double ringing = allowances_.ringing_speed > 0
                             ? 2 * std::sqrt(speed_of(state) / allowances_.ringing_speed)
                             : 1;

  const double age = allowances_.change_slots.empty() ? 0 : age_of(state, allowances_.change_slots);
  const auto younger = std::min(static_cast<std::size_t>(age), oldest_age - 1);

  Verdict verdict;
  for (std::size_t i = 0; i < allowances_.outputs.size(); ++i) {
    const auto& error = allowances_.outputs[i];
    double share = std::min(1.0, std::max(error.at_rest, ringing));
    if (const auto& shares = error.by_age; !shares.empty())
      share = shares[younger] * std::pow(shares[younger + 1] / shares[younger], age - younger);
    if (const double ratio = error.judged_share(share) * here(error.ratios);
        verdict.cause != Cause::singular &&
        (error.singular || ratio > std::max(1.0, verdict.value)))
      verdict = {Status::uncertain, error.singular ? Cause::singular : Cause::coarse_mesh, i,
                 ratio};
    if (estimates.empty()) continue;

    auto& estimate = estimates[i];
    const double reach = std::abs(estimate.mean - error.base);
    estimate.mesh = share *
                    std::max(here(error.levels) * (error.constant + error.slope * reach),
                             error.least_share * reach) /
                    interval_reach;
    widen_estimate(estimate, estimate.mesh);
    if (error.positive) keep_positive(estimate);
  }
  return verdict;
}

std::string ErrorBudget::reason(const Verdict& verdict) const {
  switch (verdict.cause) {
    case Cause::failed_gate:
      return "this version failed its quality gate";
    case Cause::missed_nearby:
      return "the audit could not confirm the model near these inputs";
    case Cause::coarse_mesh:
      return fmt::format("the error that the mesh leaves in {} is {:.3g} times its tolerance",
                         outputs_[verdict.index].name, verdict.value);
    case Cause::singular:
      return fmt::format("{} is singular: it has no converged value, and grows on finer meshes",
                         outputs_[verdict.index].name);
    case Cause::past_limit:
      return fmt::format("{} may reach {:.3g}, so the material may yield, and the model is elastic",
                         outputs_[verdict.index].name, verdict.value);
    default:
      return "";
  }
}

}  // namespace fieldcast
