#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "twin/modes/pacer.hpp"
#include "twin/modes/scenario.hpp"

namespace fieldcast::twin {

enum class RunMode { predict, what_if, replay, shadow, generate };
inline constexpr std::array<std::string_view, 5> run_mode_names{"predict", "what-if", "replay",
                                                                "shadow", "generate"};

/// The input side of the run contract, once checked. docs/twin.md describes each key.
struct RunRequest {
  RunMode mode = RunMode::predict;
  std::string asset;
  Scenario scenario;               ///< Its state is filled in by begin().
  Json state;                      ///< What differs from the model's own initial state.
  std::vector<Scenario> what_ifs;  ///< Each with a name, and the series that it changes.
  Json readings;                   ///< {"link": NAME}, or what open_source() takes.
  Json ensemble = Json::object();
  double every = 0;  ///< Between the records of a prediction; zero for its end alone.
  double ahead = 0;  ///< How far each cycle forecasts.
  std::map<std::string, double> widths;
  double pace = 0;  ///< Simulated over wall time; zero for as fast as possible.
  Overrun overrun = Overrun::fall_behind;
};

/// The stated mode, or the one that the other keys imply.
[[nodiscard]] RunMode mode_of(const Json& request);

/// Throws InputError for a key that is unknown, or that cannot hold for this model or mode.
[[nodiscard]] RunRequest read_request(const Json& request, const Description& model);
/// The request as JSON, with every series inlined so that it needs no table.
[[nodiscard]] Json as_json(const RunRequest& request);

[[nodiscard]] Json as_json(const State& state, const Description& model);
[[nodiscard]] Json as_json(const Solver& solver);
[[nodiscard]] double instant_in(const Json& changes, double otherwise);
/// `state` with the parts that `changes` gives, which has the form that as_json() writes.
[[nodiscard]] State changed_state(State state, const Json& changes, const Description& model);

/// Whether the scenario gives the input's value, or its range leaves it only one.
[[nodiscard]] bool has_series(const Scenario& scenario, const Input& input);

/// `baseline` with each input that `changes` names taken from there, from its first instant on.
[[nodiscard]] Scenario changed_scenario(Scenario baseline, const Scenario& changes);

}  // namespace fieldcast::twin
