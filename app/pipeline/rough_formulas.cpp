#include "app/pipeline/rough_formulas.hpp"

#include <algorithm>
#include <cmath>

#include "campaign/designs/audit_points.hpp"
#include "core/breakpoints.hpp"
#include "runtime/validity/input_formula.hpp"

namespace fieldcast::app {
namespace {

/// Each formula adds a dimension to the fit without adding runs.
constexpr std::size_t most_rough_formulas = 4;

/// The range of a formula over the domain. Empty if it is constant or not finite everywhere.
std::optional<Input> range_of_formula(const std::string& text, std::span<const Input> inputs,
                                      std::span<const Breakpoint> breakpoints) {
  const campaign::Space space{{inputs.begin(), inputs.end()}};
  auto points = space.sample(512, 0);
  for (const auto& breakpoint : breakpoints)
    for (std::size_t other = 0; other < 8; ++other)
      points.push_back(campaign::moved_onto(breakpoint, points[other]));
  const InputFormula formula(text, inputs);
  Input range{.name = text, .low = INFINITY, .high = -INFINITY};
  for (const auto& point : points) {
    const double value = formula(point.data());
    if (!std::isfinite(value)) return std::nullopt;
    range.low = std::min(range.low, value);
    range.high = std::max(range.high, value);
  }
  // A positive formula is likely a factor, which is additive on a log scale.
  range.logarithmic = range.low > 0.02 * range.high;
  return range.high > range.low ? std::optional(range) : std::nullopt;
}

}  // namespace

std::vector<Input> rough_formulas(const Study& study) {
  std::vector<std::pair<double, Input>> found;
  for (const auto& text : formulas_in(study.root.untracked().at("model"))) {
    std::vector<std::string> parts;
    try {
      parts = input_parts(text, study.inputs);
    } catch (const InputError&) {
      continue;  // The model has accepted every formula, so this text is a name.
    }
    for (const auto& part : parts) {
      const auto is_same = [&](const auto& other) { return other.second.name == part; };
      if (std::ranges::any_of(found, is_same)) continue;
      const auto breakpoints = find_breakpoints({&part, 1}, study.inputs);
      if (breakpoints.empty()) continue;
      if (const auto range = range_of_formula(part, study.inputs, breakpoints))
        found.emplace_back(breakpoints[0].size, *range);
    }
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<double, Input>::first);
  std::vector<Input> ranges(std::min(found.size(), most_rough_formulas));
  for (std::size_t k = 0; k < ranges.size(); ++k) ranges[k] = found[k].second;
  return ranges;
}

}  // namespace fieldcast::app
