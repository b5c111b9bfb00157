#include <algorithm>
#include <cmath>

#include "twin/bundle.hpp"
#include "twin/forecast.hpp"
#include "twin/modes.hpp"

namespace fieldcast::twin {
namespace {

/// A model that has no horizon of its own runs to the last of its inputs.
void default_horizon(Scenario& scenario, const Description& model, double start) {
  if (scenario.horizon || model.horizon) return;
  for (const auto& series : scenario.inputs)
    if (!series.instants.empty())
      scenario.horizon = std::max(scenario.horizon.value_or(0), series.instants.back() - start);
}

Json play(const Simulator& started, const Scenario& scenario, Run& run) {
  const auto& model = started.description();
  run.recorder.scenario = scenario.name;
  const double end = end_of(model, scenario);
  Ticks ticks(started.instant(), end, run.request.every);
  auto cycles = run.cycles(started.copy(), Timetable(model, scenario));
  Reading tick;
  for (std::size_t cycle = 0; ticks.next(tick.instant) && !run.is_interrupted(cycle); ++cycle) {
    cycles.run(tick, false, tick.instant < end);
    if (!cycles.stop().empty() || cycles.simulator().finished()) break;
  }
  return run.conclude(cycles);
}

Json compared(const std::string& name, Json result, const Json& baseline) {
  auto differences = Json::object();
  for (const auto& output : result["outputs"].items()) {
    if (!baseline["outputs"].contains(output.key())) continue;
    const double before = baseline["outputs"][output.key()]["mean"];
    differences[output.key()] = {{"mean", output.value()["mean"].get<double>() - before}};
  }
  Json entry{{"name", name}};
  entry.update(result);
  entry["differences"] = std::move(differences);
  return entry;
}

}  // namespace

Json predict(const Simulator& model, Run& run) {
  auto& request = run.request;
  const auto started = model.copy();
  static_cast<void>(run.begin(*started));
  default_horizon(request.scenario, model.description(), started->instant());
  std::vector<Scenario> scenarios{request.scenario};
  for (const auto& changes : request.what_ifs) {
    scenarios.push_back(changed_scenario(request.scenario, changes));
    scenarios[0].name = "baseline";
    static_cast<void>(Timetable(model.description(), scenarios.back()));  // Fails before any work.
  }

  auto result = play(*started, scenarios[0], run);
  for (const auto& scenario : std::span(scenarios).subspan(1))
    result["scenarios"].push_back(compared(scenario.name, play(*started, scenario, run), result));
  return result;
}

}  // namespace fieldcast::twin
