#include "twin/request.hpp"

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "twin/readings.hpp"

namespace fieldcast::twin {
namespace {

std::size_t position_of(const std::string& word, const std::vector<std::string>& choices,
                        const std::string& key) {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end())
    throw InputError({.key = key}, "'{}' is not known. {}", word, suggest(word, choices));
  return found - choices.begin();
}

void allow_keys(const Json& object, const std::string& key, const std::vector<std::string>& keys) {
  if (!object.is_object()) throw InputError({.key = key}, "is no JSON object. Give one.");
  for (const auto& item : object.items()) position_of(item.key(), keys, key);
}

template <typename T>
T value_at(const Json& object, const std::string& key, T otherwise) {
  if (!object.contains(key) || object[key].is_null()) return otherwise;
  try {
    return object[key].get<T>();
  } catch (const Json::exception& error) {
    throw InputError({.key = key}, "has the wrong type ({}). See docs/twin.md.", error.what());
  }
}

double size_at(const Json& object, const std::string& key) {
  const double size = value_at(object, key, 0.0);
  if (!std::isfinite(size) || size < 0)
    throw InputError({.key = key}, "is {}. Give a finite number of zero or more.", size);
  return size;
}

template <typename Choice>
Choice choice_at(const Json& object, const std::string& key,
                 std::span<const std::string_view> names, Choice otherwise) {
  const auto word = value_at<std::string>(object, key, "");
  return word.empty() ? otherwise
                      : static_cast<Choice>(position_of(word, {names.begin(), names.end()}, key));
}

std::vector<Series> read_all_series(const Json& owner, const Description& model) {
  std::vector<Series> all;
  for (const auto& entry : value_at(owner, "inputs", Json::array())) {
    allow_keys(entry, "inputs", {"name", "origin", "instants", "values", "table"});
    const auto origin = choice_at(entry, "origin", origin_names, Origin::assumed);
    if (entry.contains("table")) {
      for (auto& series : read_series(value_at<std::string>(entry, "table", ""), model, origin))
        all.push_back(std::move(series));
    } else {
      all.push_back({value_at<std::string>(entry, "name", ""), origin,
                     value_at<std::vector<double>>(entry, "instants", {}),
                     value_at<std::vector<double>>(entry, "values", {})});
    }
  }
  return all;
}

Json series_json(const std::vector<Series>& all) {
  auto list = Json::array();
  for (const auto& series : all) {
    auto& entry = list.emplace_back(Json{{"name", series.name},
                                         {"origin", origin_names[static_cast<int>(series.origin)]},
                                         {"instants", nullptr},
                                         {"values", nullptr}});
    entry["instants"] = series.instants;
    entry["values"] = series.values;
  }
  return list;
}

Scenario read_scenario(const Json& request, const Description& model) {
  const auto solver = value_at(request, "solver", Json::object());
  allow_keys(solver, "solver", {"method", "step", "relative_tolerance", "absolute_tolerance"});
  const auto seed = value_at<Json>(request, "seed", 1);
  if (!seed.is_number_unsigned() && !(seed.is_number_integer() && seed >= 0))
    throw InputError({.key = "seed"}, "is {}. Give a whole number of zero or more.", seed.dump());
  Scenario scenario{
      .inputs = read_all_series(request, model),
      .seed = seed.get<std::uint64_t>(),
      .solver = {value_at<std::string>(solver, "method", ""), size_at(solver, "step"),
                 size_at(solver, "relative_tolerance"), size_at(solver, "absolute_tolerance")}};
  if (!value_at(request, "horizon", Json()).is_null())
    scenario.horizon = size_at(request, "horizon");
  return scenario;
}

void check_fit(const RunRequest& request, const Description& model) {
  const auto demand = [](bool holds, const char* key, std::string_view message) {
    if (!holds) throw InputError({.key = key}, "{}", message);
  };
  const bool follows = request.mode == RunMode::replay || request.mode == RunMode::shadow;
  demand(follows || request.readings.is_null(), "readings",
         "belong to the modes replay and shadow. Choose one, or give them as inputs.");
  demand((request.mode == RunMode::what_if) != request.what_ifs.empty(), "what_if",
         "The mode what-if needs scenarios, and no other mode takes them.");
  demand(follows || request.pace == 0 || request.every > 0, "pace",
         "needs cycles to hold to the clock. State `every`.");
  demand(request.mode != RunMode::what_if || (request.pace == 0 && request.ahead == 0), "what_if",
         "Scenarios are neither paced nor forecast from. Leave out `pace` and `ahead`.");
  demand(!follows || request.every == 0 || request.ahead > 0, "every",
         "spaces the records of a forecast here. State `ahead`, or leave it out.");
  demand(request.widths.empty() || request.every > 0, "widths",
         "are tested at each record of a prediction. State `every`.");
  demand(request.overrun == Overrun::fall_behind || request.pace > 0, "overrun",
         "applies to a run that is paced. State `pace`.");
  demand(request.overrun != Overrun::shorten || request.ahead > 0, "overrun",
         "There is no forecast to shorten. State `ahead`, or choose another policy.");
  demand(request.overrun != Overrun::drop || !model.accumulates, "overrun",
         "The model sums up its history, which a dropped cycle would falsify for good. Choose "
         "another policy.");
}

}  // namespace

RunMode mode_of(const Json& request) {
  const auto implied = !value_at(request, "what_if", Json()).empty()    ? RunMode::what_if
                       : !value_at(request, "readings", Json()).empty() ? RunMode::replay
                                                                        : RunMode::predict;
  return choice_at(request, "mode", run_mode_names, implied);
}

RunRequest read_request(const Json& request, const Description& model) {
  allow_keys(
      request, "request",
      {"model", "store", "mode", "asset", "state", "inputs", "horizon", "seed", "solver", "what_if",
       "readings", "ensemble", "every", "ahead", "widths", "pace", "overrun", "data", "records"});
  RunRequest result{.mode = mode_of(request),
                    .asset = value_at(request, "asset", model.name),
                    .scenario = read_scenario(request, model),
                    .state = value_at(request, "state", Json()),
                    .readings = value_at(request, "readings", Json()),
                    .ensemble = value_at(request, "ensemble", Json::object()),
                    .every = size_at(request, "every"),
                    .ahead = size_at(request, "ahead"),
                    .pace = size_at(request, "pace"),
                    .overrun = choice_at(request, "overrun", overrun_names, Overrun::fall_behind)};
  if (result.state.contains("instant") && result.state["instant"].is_string()) {
    const auto text = result.state["instant"].get<std::string>();
    const auto date = parse_timestamp(text, model.seconds_per_unit);
    if (!date)
      throw InputError({.key = "state.instant"},
                       "'{}' is no time. Write a number, or a date like 2027-01-31T08:15:00Z.",
                       text);
    result.state["instant"] = *date;
  }
  for (const auto& entry : value_at(request, "what_if", Json::array())) {
    allow_keys(entry, "what_if", {"name", "inputs"});
    result.what_ifs.push_back(
        {.name = value_at(entry, "name", std::to_string(result.what_ifs.size() + 1)),
         .inputs = read_all_series(entry, model)});
  }
  const auto widths = value_at(request, "widths", Json::object());
  allow_keys(widths, "widths", names_of(model.outputs));
  for (const auto& item : widths.items()) result.widths[item.key()] = size_at(widths, item.key());
  check_fit(result, model);
  return result;
}

Json as_json(const RunRequest& request) {
  const auto& scenario = request.scenario;
  auto what_ifs = Json::array();
  for (const auto& each : request.what_ifs)
    what_ifs.push_back({{"name", each.name}, {"inputs", series_json(each.inputs)}});
  Json json{{"store", nullptr},
            {"mode", run_mode_names[static_cast<int>(request.mode)]},
            {"asset", request.asset},
            {"state", request.state},
            {"inputs", nullptr},
            {"horizon", scenario.horizon ? Json(*scenario.horizon) : Json()},
            {"seed", scenario.seed},
            {"solver", as_json(scenario.solver)},
            {"what_if", what_ifs},
            {"readings", request.readings},
            {"ensemble", request.ensemble},
            {"every", request.every},
            {"ahead", request.ahead},
            {"widths", request.widths},
            {"pace", request.pace},
            {"overrun", overrun_names[static_cast<int>(request.overrun)]}};
  // Last, as an object copies its values whenever it grows.
  json["inputs"] = series_json(scenario.inputs);
  return json;
}

Json as_json(const Solver& solver) {
  auto json = Json::object();
  if (!solver.method.empty()) json["method"] = solver.method;
  if (solver.step > 0) json["step"] = solver.step;
  if (solver.relative_tolerance > 0) json["relative_tolerance"] = solver.relative_tolerance;
  if (solver.absolute_tolerance > 0) json["absolute_tolerance"] = solver.absolute_tolerance;
  return json;
}

Json as_json(const State& state, const Description& model) {
  Json json{{"instant", state.instant}};
  if (!state.mode.empty()) json["mode"] = state.mode;
  // An object searches for each new key, which the state of a large model could not afford.
  Json::object_t values;
  for (std::size_t i = 0; i < model.states.size(); ++i)
    values.emplace_back(model.states[i].name, state.values.at(i));
  json["values"] = std::move(values);
  if (!state.detail.empty()) json["detail"] = state.detail.json();
  return json;
}

double instant_in(const Json& changes, double otherwise) {
  const double instant = value_at(changes, "instant", otherwise);
  if (!std::isfinite(instant))
    throw InputError({.key = "state.instant"}, "is no number. Give one.");
  return instant;
}

State changed_state(State state, const Json& changes, const Description& model) {
  if (changes.is_null()) return state;
  allow_keys(changes, "state", {"instant", "mode", "values", "detail"});
  state.instant = instant_in(changes, state.instant);
  state.mode = value_at(changes, "mode", state.mode);
  if (const auto detail = value_at(changes, "detail", Json()); !detail.is_null())
    state.detail = Detail::parse(detail.is_string() ? detail.get<std::string>() : detail.dump());
  if (changes.contains("mode")) position_of(state.mode, model.modes, "state.mode");
  const auto values = value_at(changes, "values", Json::object());
  const auto names = names_of(model.states);
  for (const auto& item : values.items()) {
    if (!item.value().is_number() || !std::isfinite(item.value().get<double>()))
      throw InputError({.key = "state.values." + item.key()}, "is no number. Give one.");
    state.values.at(position_of(item.key(), names, "state.values")) = item.value();
  }
  return state;
}

bool has_series(const Scenario& scenario, const Input& input) {
  return input.low == input.high ||
         std::any_of(scenario.inputs.begin(), scenario.inputs.end(),
                     [&](const Series& series) { return series.name == input.name; });
}

Scenario changed_scenario(Scenario baseline, const Scenario& changes) {
  baseline.name = changes.name;
  for (const auto& change : changes.inputs)
    std::erase_if(baseline.inputs, [&](Series& series) {
      if (series.name != change.name) return false;
      if (change.instants.empty()) return true;
      if (series.instants.empty()) return false;
      std::erase_if(series.instants, [&](double at) { return at >= change.instants.front(); });
      series.values.resize(series.instants.size());
      return series.values.empty();
    });
  baseline.inputs.insert(baseline.inputs.end(), changes.inputs.begin(), changes.inputs.end());
  return baseline;
}

}  // namespace fieldcast::twin
