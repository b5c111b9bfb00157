#include "twin/ensemble/checks.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "twin/definition/reading.hpp"
#include "twin/ensemble/ensemble.hpp"
#include "twin/ensemble/members.hpp"

namespace fieldcast::twin {
namespace {

void reject_refusal(const Quality& quality) {
  if (quality.status == Status::refused) throw WorkError("the run was refused: {}", quality.reason);
}

std::string in_words(const Solver& solver) {
  if (solver.step > 0) return fmt::format("{} with a step of {:g}", solver.method, solver.step);
  if (solver.relative_tolerance == 0) return solver.method;
  return fmt::format("{} with a tolerance of {:g}", solver.method, solver.relative_tolerance);
}

std::vector<std::pair<std::string, Solver>> alternatives(const Solver& own, bool has_noise) {
  std::vector<std::pair<std::string, Solver>> others;
  if (own.step > 0) others.push_back({"refine", {own.method, own.step / 2}});
  if (own.relative_tolerance > 0)
    others.push_back({"refine",
                      {own.method, 0, std::max(own.relative_tolerance / 100, 1e-13),
                       own.absolute_tolerance / 100}});
  if (own.method == "ticks")
    others.push_back({"swap", {"events"}});
  else if (has_noise)
    others.push_back({"swap", {own.method == "heun" ? "rk4" : "heun", own.step}});
  else if (!others.empty())
    others.push_back({"swap",
                      {own.method == "adaptive" ? "stiff" : "adaptive", 0, own.relative_tolerance,
                       own.absolute_tolerance}});
  return others;
}

/// The least and the greatest of each output, and its first value, at 200 instants of one run.
std::vector<Interval> ranges_of(Simulator& simulator, const Scenario& scenario) {
  const auto& model = simulator.description();
  Timetable timetable(model, scenario);
  timetable.start(simulator);
  const double first = simulator.instant();
  std::vector<Estimate> estimates(model.outputs.size());
  std::vector<Interval> ranges(estimates.size());
  for (int look = 0; look <= 200; ++look) {
    reject_refusal(
        timetable.advance(simulator, std::lerp(first, end_of(model, scenario), look / 200.0)));
    reject_refusal(simulator.read(timetable.values(), estimates));
    for (std::size_t k = 0; k < ranges.size(); ++k) {
      const double value = estimates[k].mean;
      if (look == 0) ranges[k] = {value, value, value};
      ranges[k] = {ranges[k].value, std::min(value, ranges[k].low),
                   std::max(value, ranges[k].high)};
    }
  }
  return ranges;
}

}  // namespace

std::vector<Check> run_checks(const Simulator& model, const Scenario& scenario,
                              const CheckOptions& options) {
  const auto& outputs = model.description().outputs;
  const auto simulator = model.copy();
  const auto ranges = ranges_of(*simulator, scenario);
  const bool is_random = model.description().is_random;
  const auto members_with = [&](const Solver& solver) {
    auto changed = scenario;
    changed.solver = solver;
    EnsembleMembers members(model, changed, ensemble_options(model, Json::object()));
    members.wants_findings = false;
    members.grow(is_random ? options.replications : 1, options.threads);
    reject_refusal(members.quality());
    return members;
  };

  std::vector<Check> checks;
  const auto streams = simulator->streams();
  const auto others = alternatives(
      simulator->solver(),
      std::ranges::any_of(streams, [](auto& name) { return name.ends_with(".noise"); }));
  std::optional<EnsembleMembers> own;
  for (const auto& [kind, solver] : others) {
    if (!own) own.emplace(members_with(scenario.solver));
    const auto changed = members_with(solver);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const double value = own->sample(k).mean().first;
      // An output that has decayed to nothing is judged by the size that it had.
      const double size =
          std::max({std::abs(value), 1e-3 * (ranges[k].high - ranges[k].low), 1e-12});
      const double noise = is_random ? 1.5 * changed.difference_from(*own, k).second : 0;
      checks.push_back({kind, in_words(solver), outputs[k].name, value,
                        changed.sample(k).mean().first, options.tolerance * size + noise});
    }
  }
  for (const auto& name : options.conserved) {
    const auto [first, low, high] = ranges[index_named(outputs, name, {.key = "conserved"})];
    checks.push_back({"conserve", "its farthest from the start", name, first,
                      high - first > first - low ? high : low,
                      options.tolerance * (first != 0 ? std::abs(first) : 1)});
  }
  return checks;
}

}  // namespace fieldcast::twin
