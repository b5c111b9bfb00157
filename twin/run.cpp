#include "twin/run.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/digest.hpp"
#include "core/stopwatch.hpp"
#include "core/version.hpp"
#include "runtime/artifact.hpp"
#include "runtime/parallel/threads.hpp"
#include "runtime/staleness.hpp"
#include "twin/catalogue.hpp"
#include "twin/links/run_links.hpp"
#include "twin/modes/modes.hpp"

namespace fieldcast::twin {
namespace {

std::string text_at(const Json& request, const char* key) {
  const auto value = request.is_object() ? request.value(key, Json()) : Json();
  return value.is_string() ? value.get<std::string>() : "";
}

/// Far quicker than text for long series.
std::string binary(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

std::string nonce() {
  return fmt::format("{:x}{:x}", std::random_device()(), std::random_device()());
}

Json environment(int threads) {
  utsname system{};
  uname(&system);
  return {{"fieldcast", version()},
          {"compiler", __VERSION__},
          {"compiled_for", FIELDCAST_ARCH},
          {"system", fmt::format("{} {} {}", system.sysname, system.release, system.machine)},
          {"threads", thread_count(threads)}};
}

Json generate(const Json& request, const Services& services) {
  for (const auto& item : request.items())
    if (item.key() != "model" && item.key() != "mode" && item.key() != "store")
      throw InputError({.key = item.key()},
                       "has no meaning for a campaign. State it in the study.");
  if (!services.trainer) throw InputError({.key = "mode"}, "generate needs a way to submit a job.");
  const Order order{.study = text_at(request, "model"), .key = "generate-" + nonce()};
  auto delivery = services.trainer(order);
  if (services.notify) services.notify(fmt::format("The campaign is job {}.", delivery.job));
  for (Clock clock; !delivery.ended; delivery = services.trainer(order)) {
    if (services.should_stop && services.should_stop())
      throw WorkError("job {} goes on. Collect it when it has ended.", delivery.job);
    clock.wait_until(clock.now() + 0.1);
  }
  if (!delivery.failure.empty()) throw WorkError("job {}: {}", delivery.job, delivery.failure);
  auto result = Json::parse(delivery.result);
  result["job"] = delivery.job;
  return result;
}

/// A column with a misspelt name must not pass unnoticed. A model file's own values need no word,
/// unless readings were meant to give them.
void note_assumed(const Description& model, const RunRequest& request,
                  std::span<const double> measured, const Notify& notify) {
  if (!notify || (measured.empty() ? is_model_file(model.reference) : model.is_steady)) return;
  std::string list;
  for (std::size_t i = 0; i < model.inputs.size(); ++i)
    if (const auto& input = model.inputs[i];
        !has_series(request.scenario, input) && (measured.empty() || std::isnan(measured[i])))
      list += fmt::format("{}{} = {:g}", list.empty() ? "" : ", ", input.name, input.nominal);
  if (!list.empty()) notify(fmt::format("Assumed, for want of a value at the start: {}.", list));
}

}  // namespace

Timetable RunContext::begin(Simulator& simulator, double instant,
                            std::span<const double> measured) {
  const auto& model = simulator.description();
  auto& scenario = request.scenario;
  scenario.state = State{instant_in(request.state, instant)};
  Timetable timetable(model, scenario);
  timetable.hold(measured);
  note_assumed(model, request, measured, services.notify);
  simulator.start(timetable.values(), {scenario.seed}, scenario.solver);

  auto state = simulator.state();
  if (request.state.is_null() && instant == 0) {
    scenario.state.reset();
  } else {
    state.instant = instant;
    state.detail = {};  // What is pending belongs to the state that this one replaces.
    // What the request leaves out is each member's and each scenario's own, which NaN stands for.
    auto stated = state;
    std::ranges::fill(stated.values, NAN);
    scenario.state = changed_state(std::move(stated), request.state, model);
    state = changed_state(std::move(state), request.state, model);
    simulator.set_state(state);
  }
  facts["state"] = as_json(state, model);
  facts["solver"] = as_json(simulator.solver());
  facts["inputs"] = Json::object();
  for (std::size_t i = 0; i < model.inputs.size(); ++i)
    facts["inputs"][model.inputs[i].name] = timetable.values()[i];
  facts["streams"] = simulator.streams();
  return timetable;
}

Cycles RunContext::cycles(std::unique_ptr<Simulator> simulator, Timetable timetable) {
  return {std::move(simulator),
          std::move(timetable),
          request,
          services,
          recorder,
          recorded != nullptr ? &recorded->at("decisions") : nullptr};
}

bool RunContext::is_interrupted(std::size_t cycle) {
  if (cycle == 0) return false;
  const bool is_asked = services.should_stop && services.should_stop();
  if (!is_asked && (recorded == nullptr || recorded->value("interrupted_at", 0U) != cycle))
    return false;
  facts["interrupted_at"] = cycle;
  return true;
}

Json RunContext::conclude(const Cycles& cycles) {
  const auto& simulator = cycles.simulator();
  const auto& model = simulator.description();
  const auto& answer = cycles.answer();
  Json result{{"status", to_string(answer.quality.status)},
              {"reason", answer.quality.reason},
              {"as_of", answer.instant},
              {"outputs", Json::object()}};
  for (std::size_t i = 0; i < answer.estimates.size() && answer.quality.status != Status::refused;
       ++i) {
    const auto& [mean, sd, low, high, model_sd, mesh_sd] = answer.estimates[i];
    result["outputs"][model.outputs[i].name] = {{"mean", mean}, {"half_width", (high - low) / 2},
                                                {"sd", sd},     {"low", low},
                                                {"high", high}, {"unit", model.outputs[i].unit}};
    if (std::isfinite(sd) && mesh_sd != 0)
      result["outputs"][model.outputs[i].name]["parts"] = {{"model", model_sd}, {"mesh", mesh_sd}};
    if (!std::isfinite(mean) && answer.quality.status == Status::ok) {
      result["status"] = to_string(Status::uncertain);
      result["reason"] = fmt::format("'{}' has no finite value", model.outputs[i].name);
    }
  }
  if (!cycles.stop().empty()) result["stopped"] = cycles.stop();
  if (facts.contains("interrupted_at")) result["stopped"] = "it was interrupted";
  if (!model.is_steady) result["state"] = as_json(simulator.state(), model);
  cycles.report(result);
  simulator.report(result);

  const double start = facts["state"]["instant"];
  facts["steps"] = facts.value("steps", std::uint64_t{0}) + cycles.steps();
  facts["simulated_seconds"] =
      facts.value("simulated_seconds", 0.0) + (answer.instant - start) * model.seconds_per_unit;
  facts["decisions"] = cycles.decisions();
  return result;
}

Json run(const Json& request, const Services& services) {
  const auto model = text_at(request, "model");
  if (model.empty()) throw InputError({.key = "model"}, "is missing. Name a file or an artifact.");
  if (mode_of(request) == RunMode::generate) return generate(request, services);
  const auto store = text_at(request, "store");
  const auto simulator = open_model(model, store);
  const auto takes_nominal = [&](const std::string& input) {
    if (simulator->description().is_steady && !request.value("readings", Json()).is_null())
      return false;
    const auto given = request.value("inputs", Json::array());
    return std::none_of(given.begin(), given.end(), [&](const Json& series) {
      return series.contains("name") && series["name"] == input;
    });
  };
  if (const auto& file = simulator->description().reference;
      !is_model_file(model) && services.notify)
    if (const auto stale = staleness(load_manifest(file), file, store, takes_nominal))
      services.notify("warning: the artifact is " + stale->message());
  return run(*simulator, request, services);
}

Json run(const Simulator& model, const Json& request, const Services& services,
         const Json* recorded) {
  const auto& about = model.description();
  RunLinks links(model, request, services);
  auto checked = read_request(links.request(), about);
  const auto mode = checked.mode;
  if (mode == RunMode::generate)
    throw InputError({.key = "mode"}, "generate takes a study. Name one as the model.");
  if (mode != RunMode::shadow && !services.retraining.empty())
    throw InputError({services.retraining}, "Retraining watches a shadow run. Give a stream.");
  auto written = as_json(checked);
  const auto store = text_at(request, "store");
  written["store"] = store.empty() ? store : std::filesystem::absolute(store).string();
  // Equal requests give equal runs, unless they read from outside. Those that write to a link keep
  // their records apart.
  const bool is_unique = !checked.readings.is_null() || links.writes();
  const auto id = digest(about.digest + binary(written) + (is_unique ? nonce() : "")).substr(0, 16);

  Recorder recorder(links.open_sinks(), checked.asset, id);
  const Stopwatch stopwatch;
  RunContext current{std::move(checked), services, links, std::move(recorder), recorded};
  const bool follows_store = mode == RunMode::shadow && recorded == nullptr && about.version > 0 &&
                             text_at(request, "model") == about.name;
  auto result = mode == RunMode::predict || mode == RunMode::what_if
                    ? predict(model, current)
                    : follow(model, current, follows_store ? std::optional(store) : std::nullopt);
  current.recorder.flush();
  const double seconds = stopwatch.seconds();

  written["readings"] = std::move(current.request.readings);
  Json provenance{{"format", "fieldcast run"},
                  {"format_version", provenance_format},
                  {"run", id},
                  {"model",
                   {{"name", about.name},
                    {"version", about.version},
                    {"reference", about.reference},
                    {"digest", about.digest}}},
                  {"seed", current.request.scenario.seed}};
  provenance.update(current.facts);
  const auto simulated = provenance["simulated_seconds"];
  provenance.update({{"wall_seconds", seconds},
                     {"real_time_factor",
                      simulated.is_number() ? Json(simulated.get<double>() / seconds) : Json()},
                     {"environment", environment(services.threads)},
                     {"records", current.recorder.count()},
                     {"records_digest", current.recorder.digest()},
                     {"outputs", result["outputs"]}});
  provenance["request"] = std::move(written);
  links.report(provenance);
  result["provenance"] = std::move(provenance);
  return result;
}

}  // namespace fieldcast::twin
