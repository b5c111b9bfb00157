#include <algorithm>
#include <cmath>

#include "twin/bundle.hpp"
#include "twin/definition/file_model.hpp"
#include "twin/ensemble/ensemble.hpp"
#include "twin/ensemble/statistics.hpp"
#include "twin/modes/forecast.hpp"
#include "twin/modes/modes.hpp"

namespace fieldcast::twin {
namespace {

/// A model that has no horizon of its own runs to the last of its inputs.
void default_horizon(Scenario& scenario, const Description& model, double start) {
  if (scenario.horizon || model.horizon) return;
  for (const auto& series : scenario.inputs)
    if (!series.instants.empty())
      scenario.horizon = std::max(scenario.horizon.value_or(0), series.instants.back() - start);
}

/// `started` is a bundle if there are several `members`.
Json play(const Simulator& started, const Scenario& scenario, std::size_t members, bool must_finish,
          RunContext& run) {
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
  auto result = run.conclude(cycles);
  if (!model.is_random) return result;
  result["replications"] = members;
  if (must_finish && !cycles.simulator().finished() && result["status"] == "ok") {
    result["status"] = to_string(Status::uncertain);
    result["reason"] =
        "some replications reached the horizon before their own end, and count as they stood there";
  }
  // One member's value would be mistaken for the ensemble's.
  if (members > 1) result.erase("state");
  for (auto& output : result["outputs"])
    output["half_width"] = members > 1 ? Json(half_width(output["sd"], members)) : Json();
  return result;
}

/// Records the ensemble's means, with their intervals, as the answer at the end.
void record_summary(const Json& summary, const Description& model, const Scenario& scenario,
                    RunContext& run) {
  const auto number = [](const Json& value) -> double {
    return value.is_number() ? value.get<double>() : NAN;
  };
  Answer answer{.instant = end_of(model, scenario), .quality = {.reason = summary["reason"]}};
  for (const auto status : {Status::uncertain, Status::refused})
    if (summary["status"] == to_string(status)) answer.quality.status = status;
  for (const auto& output : summary["outputs"]) {
    const double mean = number(output["mean"]);
    const double width = number(output["half_width"]);
    answer.estimates.push_back({mean, width / 1.96, mean - width, mean + width});
  }
  Timetable timetable(model, scenario);
  timetable.move_to(answer.instant);
  answer.inputs = timetable.weakest_origin();
  run.recorder.scenario = scenario.name;
  run.recorder.write(model, answer, run.facts["state"]["instant"]);
}

Json play_ensemble(const Simulator& model, std::span<const Scenario> scenarios, RunContext& run) {
  auto result = run_ensemble(model, scenarios, run.request.ensemble, run.services.threads);
  for (std::size_t i = 0; i < scenarios.size(); ++i)
    record_summary(i == 0 ? result : result["scenarios"][i - 1], model.description(), scenarios[i],
                   run);
  result["as_of"] = end_of(model.description(), scenarios[0]);
  run.facts["steps"] = result["steps"];
  run.facts["simulated_seconds"] = result["simulated_seconds"];
  run.facts["decisions"] = Json::array();
  result.erase("steps");
  result.erase("simulated_seconds");
  return result;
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

Json predict(const Simulator& model, RunContext& run) {
  auto& request = run.request;
  const auto options = ensemble_options(model, request.ensemble);
  const bool is_followed = request.every > 0;
  if (is_followed && !options.is_plain())
    throw InputError({.key = "every"},
                     "follows members side by side, and so takes only 'replications' of an "
                     "ensemble's options. Leave out the one or the others.");
  const auto members = is_followed && model.description().is_random ? options.replications : 1;
  const auto started =
      members > 1 ? make_bundle(model, members, run.services.threads) : model.copy();
  static_cast<void>(run.begin(*started));
  default_horizon(request.scenario, model.description(), started->instant());
  std::vector<Scenario> scenarios{request.scenario};
  for (const auto& changes : request.what_ifs) {
    scenarios.push_back(changed_scenario(request.scenario, changes));
    scenarios[0].name = "baseline";
    static_cast<void>(Timetable(model.description(), scenarios.back()));  // Fails before any work.
  }

  if (!is_followed && (options.replications > 1 || !options.is_plain()))
    return play_ensemble(model, scenarios, run);
  const auto* file_model = dynamic_cast<const FileModel*>(&model);
  const bool must_finish = members > 1 && file_model != nullptr && file_model->is_meant_to_finish();
  auto result = play(*started, scenarios[0], members, must_finish, run);
  for (const auto& scenario : std::span(scenarios).subspan(1)) {
    // As an ensemble's members do, since an initial value may follow from a changed input.
    Timetable(model.description(), scenario).start(*started);
    result["scenarios"].push_back(
        compared(scenario.name, play(*started, scenario, members, must_finish, run), result));
  }
  return result;
}

}  // namespace fieldcast::twin
