#include "twin/modes/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {
namespace {

// Rules of thumb, against the machine that measured the model.
constexpr double embedded_slowdown = 100;
constexpr double edge_slowdown = 5;
constexpr double network_seconds = 0.05;

}  // namespace

Sizing size_for(const Demand& demand) {
  const double each = demand.horizon / demand.real_time_factor;
  const double available = std::max(0.0, demand.budget - demand.overhead);
  const double needed = each * static_cast<double>(demand.scenarios);
  // An exact fit must survive rounding.
  const double fitting = std::floor(available / each * (1 + 1e-12));
  Sizing sizing{each, available * demand.real_time_factor,
                static_cast<std::int64_t>(std::min(fitting, 1e18))};
  const auto place = [&](std::string_view where, std::string_view why) {
    sizing.placement = where;
    sizing.reason = why;
    return sizing;
  };
  if (demand.is_artifact && embedded_slowdown * needed <= available)
    return place("embedded", "the C runtime would keep the budget on a processor 100 times slower");
  if (edge_slowdown * needed <= available)
    return place("edge", "it would keep the budget on a computer 5 times slower");
  if (needed + network_seconds <= available)
    return place("container", "it needs a core like this one, and leaves 50 ms for the network");
  if (demand.scenarios <= sizing.scenarios_that_fit)
    return place("edge", "it needs a core like this one, and leaves no time for a network");
  if (each + network_seconds <= available)
    return place("container", "each scenario keeps the budget, but they need several cores");
  return place("batch", "the scenarios cannot keep the budget, so work them out beforehand");
}

double time_one_run(const Simulator& model, double horizon) {
  const auto simulator = model.copy();
  const Timetable fresh(model.description(), {});
  std::vector<Estimate> estimates(model.description().outputs.size());
  const auto run_member = [&](std::uint64_t member) {
    auto timetable = fresh;
    timetable.start(*simulator, member);
    const auto way = timetable.advance(*simulator, horizon);
    if (way.status == Status::refused)
      throw WorkError("The model refuses to run at its nominal inputs: {}.", way.reason);
    simulator->read(timetable.values(), estimates);
  };
  constexpr double enough_seconds = 0.2;
  const Stopwatch first;
  run_member(0);
  if (first.seconds() > enough_seconds) return first.seconds();
  const Stopwatch rest;
  std::uint64_t runs = 0;
  while (rest.seconds() < enough_seconds) run_member(++runs);
  return rest.seconds() / static_cast<double>(runs);
}

CampaignCost campaign_cost(double runs, double seconds_per_run, int cores_per_run, int cores) {
  const double core_hours = runs * seconds_per_run * cores_per_run / 3600;
  return {core_hours, core_hours / cores / 24};
}

}  // namespace fieldcast::twin
