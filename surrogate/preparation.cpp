#include "surrogate/preparation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace fieldcast {
namespace {

constexpr std::size_t fewest_points = 3;
/// Results that differ by less than this share of their size differ only by rounding.
constexpr double result_rounding = 1e-13;

struct Repeats {
  double mean = 0;
  double squares = 0;  ///< The sum of squared deviations from the mean.
  double stated = 0;   ///< The variance of the mean, from the runs' own standard errors.
};

Repeats summarise(std::span<const Run> runs, const std::vector<std::size_t>& group,
                  std::size_t output) {
  const auto count = static_cast<double>(group.size());
  const double first = runs[group[0]].outputs[output];
  Repeats repeats{first};
  for (const auto run : group) repeats.mean += (runs[run].outputs[output] - first) / count;
  for (const auto run : group) {
    repeats.squares += std::pow(runs[run].outputs[output] - repeats.mean, 2);
    if (const auto& noise = runs[run].noise; output < noise.size() && std::isfinite(noise[output]))
      repeats.stated += std::pow(noise[output] / count, 2);
  }
  return repeats;
}

/// Sets each mean's noise variance from its replicates, shrunk towards the pooled variance.
void add_noise_from_repeats(std::span<const Repeats> groups, Prepared& prepared) {
  constexpr double pooled_weight = 4;
  double squares = 0, freedom = 0;
  std::size_t scattered = 0;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    squares += groups[i].squares;
    freedom += static_cast<double>(prepared.runs[i].size() - 1);
    scattered += groups[i].squares > 0 ? 1 : 0;
  }
  const double pooled = squares / freedom, unit = prepared.scale * prepared.scale;
  // A few repeats that disagree say little about the other points.
  const bool replicated = 2 * scattered > groups.size();
  if (replicated) prepared.run_variance = pooled / unit;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto count = static_cast<double>(prepared.runs[i].size());
    const double variance =
        replicated ? (groups[i].squares + pooled_weight * pooled) / (count - 1 + pooled_weight)
                   : groups[i].squares / std::max(1.0, count - 1);
    prepared.samples.noise.push_back(variance / count / unit);
  }
  if (!replicated) return;
  auto rows = shuffled_rows(groups.size(), 1, "scatter");
  std::erase_if(rows, [&](std::size_t row) { return prepared.runs[row].size() == 1; });
  prepared.scatter = prepared.samples.subset(rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    prepared.scatter.values[i] =
        groups[rows[i]].squares / static_cast<double>(prepared.runs[rows[i]].size() - 1) / pooled;
}

}  // namespace

bool has_result(const Run& run, std::size_t output) {
  return output < run.outputs.size() && std::isfinite(run.outputs[output]);
}

Prepared prepare(std::span<const Run> runs, const Box& box, std::size_t output,
                 const std::string& name, const Notify& note) {
  Prepared prepared{.samples = {.inputs = box.dimensions()}};
  auto& samples = prepared.samples;
  std::map<std::vector<double>, std::size_t> seen;
  std::vector<double> unit(samples.inputs);
  std::size_t usable = 0;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!has_result(runs[run], output)) continue;
    ++usable;
    box.to_unit(runs[run].inputs.data(), unit.data());
    const auto [entry, is_new] = seen.try_emplace(unit, seen.size());
    if (is_new) {
      prepared.runs.emplace_back();
      samples.points.insert(samples.points.end(), unit.begin(), unit.end());
    }
    prepared.runs[entry->second].push_back(run);
  }
  if (seen.size() < fewest_points)
    throw InputError({.key = name},
                     "has results at {} distinct points, but a fit needs at least {}. Add runs.",
                     seen.size(), fewest_points);
  const auto completed = static_cast<std::size_t>(
      std::count_if(runs.begin(), runs.end(), [](const Run& run) { return !run.outputs.empty(); }));
  if (usable < completed)
    note(fmt::format("{}: {} of {} runs have no result and were left out.", name,
                     completed - usable, runs.size()));

  std::vector<Repeats> groups;
  for (const auto& group : prepared.runs) {
    groups.push_back(summarise(runs, group, output));
    samples.values.push_back(groups.back().mean);
  }
  const auto [least, most] = std::minmax_element(samples.values.begin(), samples.values.end());
  prepared.offset = *least;
  prepared.constant = *most - *least <= result_rounding * std::abs(*least);
  if (!prepared.constant) prepared.scale = *most - *least;
  if (!std::isfinite(prepared.scale * prepared.scale))
    throw InputError({.key = name},
                     "runs from {:g} to {:g}, too wide to fit. Leave failed results empty.", *least,
                     *most);
  if (prepared.constant)
    note(fmt::format("{}: is {:g} at every point, so its surrogate is that constant.", name,
                     *least));
  for (auto& value : samples.values) value = (value - prepared.offset) / prepared.scale;

  const auto any = [&](double Repeats::*part) {
    return std::any_of(groups.begin(), groups.end(), [&](const auto& g) { return g.*part > 0; });
  };
  if (any(&Repeats::stated)) {
    for (const auto& group : groups)
      samples.noise.push_back(group.stated / std::pow(prepared.scale, 2));
  } else if (any(&Repeats::squares)) {
    add_noise_from_repeats(groups, prepared);
  }
  if (usable > seen.size())
    note(fmt::format("{}: {} duplicate runs were {}.", name, usable - seen.size(),
                     any(&Repeats::squares) ? "averaged, and their scatter taken as noise"
                                            : "merged, as their results are identical"));
  return prepared;
}

}  // namespace fieldcast
