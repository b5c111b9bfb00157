#include "app/cli/request_options.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "app/cli/options.hpp"
#include "core/files.hpp"
#include "core/json_text.hpp"
#include "twin/links/link.hpp"
#include "twin/readings.hpp"

namespace fieldcast::cli {
namespace {

/// NAME=VALUE as an object. The contract checks the names against the model.
Json named_numbers(std::span<const std::string> assignments, const std::string& option) {
  std::vector<std::string> names;
  for (const auto& assignment : assignments)
    names.push_back(assignment.substr(0, assignment.rfind('=')));
  const auto values = assigned_values(assignments, names, option);
  auto object = Json::object();
  for (std::size_t i = 0; i < names.size(); ++i) object[names[i]] = values[i].value();
  return object;
}

Json number_or_text(const std::string& text) {
  return Json::accept(text) ? Json::parse(text) : Json(text);
}

Json constant_series(std::span<const std::string> assignments, const std::string& option) {
  auto series = Json::array();
  const auto values = named_numbers(assignments, option);
  for (const auto& item : values.items())
    series.push_back({{"name", item.key()}, {"values", Json::array({item.value()})}});
  return series;
}

}  // namespace

std::vector<Option> RequestOptions::options() {
  return {
      {"MODEL", &model_, "A twin model file, or an artifact: FILE.fcast, NAME or NAME@VERSION",
       true},
      {"--mode", &mode_, "predict, what-if, replay, shadow or generate (default: as implied)"},
      set_option(assignments_),
      {"--measured", &measured_, "A table of inputs through time, which were measured"},
      {"--forecast", &forecast_, "Such a table, of a forecast"},
      {"--assumed", &assumed_, "Such a table, of assumptions"},
      {"--state", &state_, "A JSON file with the state to start from, or an earlier result"},
      {"--start", &start_, "The instant to start at: a number or a date"},
      {"--horizon", &horizon_, "How long to simulate (default: the model's own)"},
      {"--every", &every_, "The time between the records of a prediction"},
      assignment_option("--width", widths_, "OUTPUT=WIDTH: stop where its interval is wider"),
      assignment_option("--what-if", what_ifs_,
                        "A scenario, as NAME=VALUE[,NAME=VALUE] or a table"),
      {"--archive", &archive_, "Replay this table of measured inputs and outputs"},
      {"--stream", &stream_,
       "Shadow these readings: JSON lines from a pipe or -, a table, or link:NAME"},
      {"--data", &data_,
       "A file that declares more data links. Any table may be given as link:NAME"},
      {"--ahead", &ahead_, "Forecast this far ahead at each cycle"},
      {"--pace", &pace_, "Hold to the wall clock, this many times faster"},
      {"--overrun", &overrun_, "When too slow: fall-behind (default), shorten, coarsen or drop"},
      {"--seed", &seed_, "Seeds every random stream (default: 1)"},
      {"--method", &method_, "The solver's method"},
      {"--step", &step_, "Its time step"},
      {"--rtol", &relative_tolerance_, "Its relative tolerance"},
      {"--atol", &absolute_tolerance_, "Its absolute tolerance"},
      {"--asset", &asset_, "The asset that the records are about (default: the model's name)"},
      store_option(store_)};
}

Json RequestOptions::inputs() const {
  auto series = constant_series(assignments_, "--set");
  for (const auto& [origin, table] :
       {std::pair{"assumed", assumed_}, {"forecast", forecast_}, {"measured", measured_}})
    if (!table.empty()) series.push_back({{"table", table.string()}, {"origin", origin}});
  return series;
}

Json RequestOptions::what_ifs() const {
  auto scenarios = Json::array();
  for (const auto& text : what_ifs_) {
    std::vector<std::string> assignments;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts >> std::ws, part, ',');) assignments.push_back(part);
    const bool is_table = text.find('=') == std::string::npos;
    scenarios.push_back({{"name", text},
                         {"inputs", is_table ? Json::array({{{"table", text}}})
                                             : constant_series(assignments, "--what-if")}});
  }
  return scenarios;
}

Json RequestOptions::request() const {
  if (!archive_.empty() && !stream_.empty())
    throw InputError({.key = "--stream"}, "does not go with --archive. Leave one out.");
  Json request{{"model", model_}};
  const auto add = [](Json& to, const char* key, const Json& value) {
    if (!value.empty() && value != Json("")) to[key] = value;
  };
  const auto number = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  add(request, "store", store_.string());
  add(request, "mode", mode_.empty() && !stream_.empty() ? "shadow" : mode_);
  add(request, "asset", asset_);
  add(request, "data", data_.string());
  add(request, "inputs", inputs());
  add(request, "what_if", what_ifs());
  add(request, "widths", named_numbers(widths_, "--width"));
  add(request, "horizon", number(horizon_));
  add(request, "every", number(every_));
  add(request, "ahead", number(ahead_));
  add(request, "pace", number(pace_));
  add(request, "overrun", overrun_);
  if (!seed_.empty()) request["seed"] = number_or_text(seed_);
  if (const auto& file = stream_.empty() ? archive_ : stream_; !file.empty())
    request["readings"] = twin::link_to(file);
  if (const auto link = twin::link_name_in(state_.string())) {
    request["state"] = {{"link", *link}};
  } else if (!state_.empty()) {
    const auto given = parse_json(read_file(state_), state_);
    if (!given.is_object()) throw InputError({state_}, "holds no JSON object. See docs/twin.md.");
    if (given.contains("provenance") && !given.contains("state"))
      throw InputError({state_},
                       "is the result of an ensemble or a steady model, and so holds no state. "
                       "Continue a run with --replications 1.");
    request["state"] = given.contains("state") ? given["state"] : given;
  }
  if (!start_.empty()) request["state"]["instant"] = number_or_text(start_);
  Json solver;
  add(solver, "method", method_);
  add(solver, "step", number(step_));
  add(solver, "relative_tolerance", number(relative_tolerance_));
  add(solver, "absolute_tolerance", number(absolute_tolerance_));
  add(request, "solver", solver);
  return request;
}

std::vector<std::filesystem::path> RequestOptions::files_read() const {
  std::vector<std::filesystem::path> files{model_, measured_, forecast_, assumed_,
                                           state_, archive_,  stream_,   data_};
  files.insert(files.end(), what_ifs_.begin(), what_ifs_.end());
  if (stream_ == "-") files.emplace_back("/dev/stdin");
  return files;
}

}  // namespace fieldcast::cli
