#include "app/pipeline/ridges.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::app {
namespace {

// Distances are fractions of an input's range.
constexpr double coincident = 1e-7;
constexpr double widest_flank = 0.15;  ///< A breakpoint further off belongs to another feature.

/// From `from` to the nearest of `values` on one side, or infinity.
double gap_to_next(double from, double side, std::span<const double> values) {
  double gap = INFINITY;
  for (const double value : values)
    if (side * (value - from) > 100 * coincident) gap = std::min(gap, side * (value - from));
  return gap;
}

}  // namespace

Ridges::Ridges(const Box& box, const Evidence& evidence, std::span<const std::vector<double>> sites)
    : evidence_(evidence), sites_(sites) {
  std::size_t axis = 0;
  for (std::size_t input = 0; input < box.inputs().size(); ++input) {
    if (box.inputs()[input].low == box.inputs()[input].high) continue;
    std::vector<const Breakpoint*> own;
    std::vector<std::vector<double>> crests;
    std::vector<double> places;
    for (const auto& breakpoint : evidence.breakpoints) {
      if (breakpoint.input != input) continue;
      own.push_back(&breakpoint);
      box.to_unit(breakpoint.point.data(), crests.emplace_back(box.dimensions()).data());
      places.push_back(crests.back()[axis]);
    }
    for (std::size_t k = 0; k < own.size(); ++k)
      ridges_.push_back(ridge_of(*own[k], crests[k], axis, places));
    ++axis;
  }
}

Ridges::Ridge Ridges::ridge_of(const Breakpoint& breakpoint, const std::vector<double>& crest,
                               std::size_t axis, std::span<const double> others) const {
  const bool is_step = breakpoint.kind == Breakpoint::Kind::jump;
  std::vector<double> runs_along;
  for (const auto& site : sites_) runs_along.push_back(site[axis]);
  const auto flank = [&](double side) {
    const double gap = gap_to_next(crest[axis], side, others);
    // A smooth peak extends to twice the distance of its neighbouring breakpoint.
    const double own = gap > widest_flank                          ? 0
                       : breakpoint.kind == Breakpoint::Kind::bend ? 2 * gap
                                                                   : gap;
    // A smooth fit spreads a step at least as far as the next run.
    return std::clamp(is_step ? gap_to_next(crest[axis], side, runs_along) : own, coincident, 1.0);
  };
  const double below = flank(-1), above = flank(1), width = std::max(below, above);

  const double spacing = std::pow(static_cast<double>(std::max<std::size_t>(sites_.size(), 1)),
                                  -1 / static_cast<double>(crest.size()));
  Ridge ridge{.extent = {.fade = spacing / 2}, .can_hide = is_step || breakpoint.size > 1.2};
  for (std::size_t k = 0; k < crest.size(); ++k) {
    ridge.extent.low.push_back(std::isnan(crest[k]) ? -1 : crest[k] - (k == axis ? below : width));
    ridge.extent.high.push_back(std::isnan(crest[k]) ? 2 : crest[k] + (k == axis ? above : width));
  }
  const double near = is_step ? coincident : std::max(std::min(below, above) / 4, coincident);
  for (std::size_t r = 0; r < sites_.size(); ++r) {
    bool is_near = true;
    for (std::size_t k = 0; k < crest.size(); ++k)
      is_near = is_near && !(std::abs(sites_[r][k] - crest[k]) > near);
    if (is_near) ridge.crest_runs.push_back(r);
  }
  return ridge;
}

std::optional<AuditMiss> Ridges::through(std::size_t run) const {
  for (const auto& ridge : ridges_)
    if (std::ranges::binary_search(ridge.crest_runs, run)) return ridge.extent;
  return std::nullopt;
}

std::vector<AuditMiss> Ridges::unforeseen(std::span<const double> limits) const {
  constexpr double surprise = 1.5;  // In standard deviations, as a root mean square.
  std::vector<AuditMiss> misses;
  for (const auto& ridge : ridges_) {
    auto miss = ridge.extent;
    miss.uncertain = ridge.can_hide && ridge.crest_runs.empty();
    bool missed = miss.uncertain;
    for (std::size_t i = 0; i < limits.size(); ++i) {
      double squares = 0, variances = 0, count = 0;
      for (const auto r : ridge.crest_runs) {
        const auto& run = evidence_.runs[r];
        if (run.unseen.empty() || std::isnan(run.unseen[i].mean)) continue;
        squares += std::pow(run.unseen[i].mean - run.outputs[i], 2);
        variances += std::pow(run.unseen[i].sd, 2);
        ++count;
      }
      // It is a miss if the error exceeds either the predicted spread or the output's limit.
      const bool surprised =
          squares > surprise * surprise * variances || squares > count * limits[i] * limits[i];
      miss.sd.push_back(surprised ? std::sqrt(squares / count) : 0);
      miss.uncertain = miss.uncertain || miss.sd.back() > limits[i];
      missed = missed || surprised;
    }
    if (missed) misses.push_back(std::move(miss));
  }
  return misses;
}

}  // namespace fieldcast::app
