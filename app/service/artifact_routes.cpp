#include <algorithm>
#include <cmath>
#include <set>

#include "app/service/artifact_cache.hpp"
#include "app/service/routes.hpp"
#include "runtime/artifact.hpp"
#include "runtime/pins.hpp"
#include "runtime/staleness.hpp"

namespace fieldcast::service {
namespace {

constexpr std::size_t most_points = 10'000;
constexpr double longest_step = 3600;

/// This thread's copy of the model that it used last, since a client mostly keeps to one.
Stepper& stepper_for(const std::shared_ptr<const ArtifactCache::Model>& model) {
  thread_local std::weak_ptr<const ArtifactCache::Model> copied;
  thread_local std::unique_ptr<Stepper> copy;
  if (copied.lock() != model) {
    copy = model->stepper->copy();
    copied = model;
  }
  return *copy;
}

/// An input whose range is one value may be left out. Null, as JSON writes a NaN, is refused.
std::vector<double> point_from(const Json& named, const std::vector<Input>& inputs) {
  if (!named.is_object())
    throw Rejection(400, "a point must be an object of input names and numbers.");
  std::vector<double> point;
  std::size_t found = 0;
  for (const auto& input : inputs) {
    const auto value = named.find(input.name);
    if (value == named.end() && input.low == input.high) {
      point.push_back(input.low);
      continue;
    }
    if (value == named.end() || !(value->is_number() || value->is_null()))
      throw Rejection(400, "the input '{}' needs a number.", input.name);
    point.push_back(value->is_null() ? NAN : value->get<double>());
    ++found;
  }
  if (found < named.size())
    for (const auto& item : named.items())
      if (std::ranges::find(inputs, item.key(), &Input::name) == inputs.end())
        throw Rejection(400, "'{:.100}' is not an input.", item.key());
  return point;
}

std::vector<double> state_from(const Json& body, const Stepper& stepper) {
  const auto initial = stepper.initial_state();
  if (!body.contains("state")) return {initial.begin(), initial.end()};
  const auto& state = body["state"];
  if (!state.is_array() || state.size() != initial.size() ||
      !std::all_of(state.begin(), state.end(), [](const Json& value) { return value.is_number(); }))
    throw Rejection(400, "'state' must be a list of {} numbers, as an earlier answer gave it.",
                    initial.size());
  return state.get<std::vector<double>>();
}

Json evaluate(Stepper& stepper, std::span<const double> point, std::vector<double>& state,
              double seconds) {
  const auto& outputs = stepper.outputs();
  std::vector<Estimate> estimates(outputs.size());
  auto verdict = seconds > 0 ? stepper.step(state, point, seconds) : Verdict();
  if (verdict.status != Status::refused) {
    const auto read = stepper.read(state, point, estimates);
    if (read.status >= verdict.status) verdict = read;
  }
  Json answer;
  answer["status"] = to_string(verdict.status);
  answer["reason"] = stepper.reason(verdict);
  answer["fallback"] = verdict.fallback();
  auto& values = answer["outputs"] = Json::object();
  for (std::size_t i = 0; i < outputs.size() && verdict.status != Status::refused; ++i) {
    auto& value = values[outputs[i].name];
    value["mean"] = estimates[i].mean;
    value["sd"] = estimates[i].sd;
    value["low"] = estimates[i].low;
    value["high"] = estimates[i].high;
    value["parts"] = {{"model", estimates[i].model}, {"mesh", estimates[i].mesh}};
  }
  return answer;
}

/// Writes the answer for many points piece by piece, since it can be thousands of times the size of
/// its request.
struct Results {
  std::string operator()() {
    if (has_ended) return "";
    auto& stepper = stepper_for(model);
    const auto width = stepper.inputs().size();
    std::string piece = done == 0 ? R"({"results":[)" : "";
    for (; done < count && piece.size() < piece_bytes; ++done) {
      if (done > 0) piece += ',';
      piece += json_reply(evaluate(stepper, std::span(points).subspan(done * width, width), state,
                                   seconds))
                   .body;
    }
    has_ended = done == count;
    if (!has_ended) return piece;
    piece += fmt::format(R"(],"version":{})", model->version);
    if (!state.empty()) piece += R"(,"state":)" + Json(state).dump();
    return piece + '}';
  }

  std::shared_ptr<const ArtifactCache::Model> model;
  std::size_t count;
  std::vector<double> state;
  double seconds;
  std::vector<double> points;  ///< One after another.
  std::size_t done = 0;
  bool has_ended = false;
};

Reply predict(ArtifactCache& cache, const Call& call) {
  static const std::vector<std::string> keys{"inputs", "points", "state", "seconds"};
  const auto model = cache.model(call.part);
  auto& stepper = stepper_for(model);
  const auto body = call.json(keys);
  if (body.contains("inputs") == body.contains("points"))
    throw Rejection(400, "give either 'inputs' or 'points'.");
  if (body.contains("points") &&
      (!body["points"].is_array() || body["points"].size() > most_points))
    throw Rejection(400, "'points' must be a list of at most {}.", most_points);
  const auto count = body.contains("points") ? body["points"].size() : 1;
  const double seconds = !body.contains("seconds")     ? 0
                         : body["seconds"].is_number() ? body["seconds"].get<double>()
                                                       : -1;
  if (seconds < 0 || seconds * static_cast<double>(count) > longest_step)
    throw Rejection(400, "'seconds' must be a number from 0, and add up to at most {} in one call.",
                    longest_step);

  auto state = state_from(body, stepper);
  if (body.contains("points")) {
    Results results{model, count, std::move(state), seconds};
    for (const auto& named : body["points"])
      std::ranges::copy(point_from(named, stepper.inputs()), std::back_inserter(results.points));
    Reply reply{.body = results()};
    if (!results.has_ended) reply.more = std::move(results);
    return reply;
  }
  auto answer = evaluate(stepper, point_from(body["inputs"], stepper.inputs()), state, seconds);
  answer["version"] = model->version;
  if (!state.empty()) answer["state"] = state;
  return json_reply(answer);
}

Reply list_artifacts(const Store& store) {
  std::set<std::string> names;
  std::error_code none;
  for (const auto& entry : std::filesystem::directory_iterator(store.folder() / "artifacts", none))
    if (const std::string name = entry.path().filename(); !name.starts_with('.'))
      names.insert(name);
  auto all = Json::object();
  for (const auto& name : names) {
    all[name]["versions"] = store.versions(name);
    if (const auto current = store.current(name)) all[name]["current"] = *current;
    all[name]["pinned"] = pinned_version(store, name).has_value();
  }
  return json_reply({{"artifacts", all}});
}

}  // namespace

void add_artifact_routes(Router& router, const std::filesystem::path& store) {
  const auto cache = std::make_shared<ArtifactCache>(store);
  router.add("POST", "/artifacts/{artifact}/predict",
             [cache](const Call& call) { return predict(*cache, call); });
  router.add("GET", "/artifacts", [cache](const Call&) { return list_artifacts(cache->store()); });
  router.add(
      "GET", "/artifacts/{artifact}",
      [cache](const Call& call) {
        return file_reply(cache->file_of(call.part), "application/zip");
      },
      Router::Weight::heavy);
  router.add(
      "GET", "/artifacts/{artifact}/manifest",
      [cache](const Call& call) {
        const auto file = cache->file_of(call.part);
        auto manifest = load_manifest(file);
        if (manifest.kind != "model") manifest.mesh_error = manifest.mesh_study();
        auto shown = manifest.json();
        for (const auto* numbers : {"model", "allowances"}) shown.erase(numbers);
        const auto stale = staleness(manifest, file, cache->store().folder());
        shown["stale"] = stale.has_value();
        if (stale)
          shown["staleness"] = {{"built_on", stale->built_on}, {"current", stale->current}};
        return json_reply(shown);
      },
      Router::Weight::heavy);
}

}  // namespace fieldcast::service
