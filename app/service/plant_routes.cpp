#include <climits>
#include <cmath>
#include <nlohmann/json.hpp>

#include "app/service/live_run.hpp"
#include "app/service/routes.hpp"
#include "app/service/server.hpp"
#include "app/service/workspace.hpp"
#include "core/child.hpp"
#include "core/digest.hpp"
#include "core/json_text.hpp"
#include "twin/plant/document.hpp"

namespace fieldcast::service {
namespace {

constexpr std::size_t most_runs = 8;
constexpr double longest_simulation = 120;

std::string text_under(const Json& body, const char* key) {
  if (!body.contains(key) || !body[key].is_string())
    throw Rejection(400, "'{}' must be text.", key);
  return body[key];
}

int seed_in(const Json& body) {
  const auto seed = body.value("seed", Json(1U));
  if (!seed.is_number_unsigned() || seed.get<double>() > INT_MAX)
    throw Rejection(400, "'seed' must be a whole number from 0 to {}.", INT_MAX);
  return seed.get<int>();
}

std::string all_lines(Descriptor source, const Stopwatch& clock) {
  std::string text;
  for (LineReader reader(std::move(source)); !reader.ended();) {
    if (clock.seconds() > longest_simulation)
      throw Rejection(422, "this takes more than {} s. Run it with `fieldcast simulate`.",
                      longest_simulation);
    while (const auto line = reader.next(100)) text += *line + '\n';
  }
  return text;
}

/// Plant models, and runs of them to be watched.
class PlantRoutes {
 public:
  PlantRoutes(jobs::Jobs jobs, const std::filesystem::path& workspace)
      : jobs_(std::move(jobs)), workspace_(workspace, jobs_.store()) {}

  Json list(const Call& /*call*/) { return {{"models", workspace_.names()}}; }

  Json read(const Call& call) {
    const auto text = workspace_.read(call.part);
    return {{"document", parse_json(text, call.part + ".json")}, {"revision", digest(text)}};
  }

  Json save(const Call& call) {
    const auto body = call.json({"text", "revision"});
    const auto text = text_under(body, "text");
    workspace_.save(call.part, text, body.contains("revision") ? text_under(body, "revision") : "");
    return {{"revision", digest(text)}};
  }

  Json flatten(const Call& call) {
    const auto file = call.part + ".json";
    return twin::flatten_plant(parse_json(text_under(call.json({"text"}), "text"), file), file);
  }

  Json check(const Call& call) {
    const auto plant = workspace_.open(call.part, text_under(call.json({"text"}), "text"));
    auto statistics = Json::object();
    for (const auto& object : plant->objects()) {
      auto& keys = statistics[object->name] = Json::array();
      for (const auto& statistic : object->statistics) keys.push_back(statistic.first);
    }
    return {{"statistics", statistics}};
  }

  /// An ensemble cannot be interrupted, so it gets a process that can be ended.
  Json simulate(const Call& call) {
    const int seed = seed_in(call.json({"seed"}));
    static_cast<void>(workspace_.open(call.part, workspace_.read(call.part)));
    const std::unique_lock lock(simulating_, std::try_to_lock);
    if (!lock) throw Rejection(429, "another simulation is under way. Try again when it is done.");
    Connection output;
    Connection errors;
    Launch launch{{jobs_.program(), "simulate", workspace_.folder() / (call.part + ".json"),
                   "--store", jobs_.store(), "--seed", std::to_string(seed), "--json"},
                  current_environment(),
                  workspace_.folder(),
                  -1,
                  output.far.get(),
                  errors.far.get()};
    launch.environment.erase("FIELDCAST_TOKEN");
    const Child child(launch);
    output.far = Descriptor();
    errors.far = Descriptor();
    const Stopwatch clock;
    auto result = Json::parse(all_lines(std::move(output.near), clock), nullptr, false);
    if (!result.contains("outputs"))
      throw WorkError("{}", all_lines(std::move(errors.near), clock));
    result.erase("provenance");
    return result;
  }

  Json start(const Call& call) {
    const auto body = call.json({"text", "seed"});
    auto plant = workspace_.open(call.part, text_under(body, "text"));
    auto names = Json::array();
    for (const auto& object : plant->objects()) names.push_back(object->name);
    const auto run = std::make_shared<LiveRun>(std::move(plant), seed_in(body));
    const auto id = new_token().substr(0, 16);
    std::shared_ptr<LiveRun> oldest;  // Ended once the lock is free.
    const std::scoped_lock lock(mutex_);
    runs_.push_back({id, run});
    if (runs_.size() > most_runs) {
      const auto unwatched = std::ranges::max_element(
          runs_, {}, [](const Entry& entry) { return entry.since_asked.seconds(); });
      oldest = unwatched->run;
      runs_.erase(unwatched);
    }
    return {{"run", id}, {"objects", names}};
  }

  Json frame(const Call& call) { return run_in(call)->frame(); }
  Json pause(const Call& call) { return run_in(call)->pause(); }
  Json step(const Call& call) { return run_in(call)->step(); }
  Json statistics(const Call& call) { return run_in(call)->statistics(); }

  Json play(const Call& call) {
    const auto speed = call.json({"speed"}).value("speed", Json());
    if (!speed.is_null() && !(speed.is_number() && speed > 0))
      throw Rejection(400, "'speed' must be a number above 0. Leave it out for the most.");
    return run_in(call)->play(speed.is_null() ? INFINITY : speed.get<double>());
  }

  Json evaluate(const Call& call) {
    return run_in(call)->evaluate(text_under(call.json({"formula"}), "formula"));
  }

  Json end(const Call& call) {
    const auto run = run_in(call);
    const std::scoped_lock lock(mutex_);
    std::erase_if(runs_, [&](const Entry& entry) { return entry.run == run; });
    return Json::object();
  }

  /// Reports a model's errors as client errors, with the server's paths removed.
  Reply answer(Json (PlantRoutes::*handler)(const Call&), const Call& call) {
    try {
      return json_reply((this->*handler)(call));
    } catch (const InputError& error) {
      throw Rejection(400, "{}", without_folder(error.what()));
    } catch (const WorkError& error) {
      throw Rejection(422, "{}", without_folder(error.what()));
    }
  }

 private:
  struct Entry {
    std::string id;
    std::shared_ptr<LiveRun> run;
    Stopwatch since_asked;
  };

  std::shared_ptr<LiveRun> run_in(const Call& call) {
    const std::scoped_lock lock(mutex_);
    const auto entry = std::ranges::find(runs_, call.part, &Entry::id);
    if (entry == runs_.end()) throw Rejection(404, "this run is gone. Start another.");
    entry->since_asked = {};
    return entry->run;
  }

  [[nodiscard]] std::string without_folder(std::string message) const {
    const auto folder = (workspace_.folder() / "").string();
    for (auto at = message.find(folder); at != std::string::npos; at = message.find(folder, at))
      message.erase(at, folder.size());
    return message;
  }

  jobs::Jobs jobs_;
  Workspace workspace_;
  std::mutex simulating_;
  std::mutex mutex_;
  std::vector<Entry> runs_;
};

}  // namespace

void add_plant_routes(Router& router, const jobs::Jobs& jobs,
                      const std::filesystem::path& workspace) {
  const auto routes = std::make_shared<PlantRoutes>(jobs, workspace);
  const auto add = [&](const char* method, const char* pattern,
                       Json (PlantRoutes::*handler)(const Call&),
                       Router::Weight weight = Router::Weight::light) {
    router.add(method, pattern, std::bind_front(&PlantRoutes::answer, routes, handler), weight);
  };
  constexpr auto heavy = Router::Weight::heavy;
  add("GET", "/models", &PlantRoutes::list);
  add("GET", "/models/{model}", &PlantRoutes::read, heavy);
  add("POST", "/models/{model}", &PlantRoutes::save);
  add("POST", "/models/{model}/flatten", &PlantRoutes::flatten, heavy);
  add("POST", "/models/{model}/check", &PlantRoutes::check, heavy);
  add("POST", "/models/{model}/simulate", &PlantRoutes::simulate);
  add("POST", "/models/{model}/runs", &PlantRoutes::start, heavy);
  add("GET", "/runs/{run}", &PlantRoutes::frame);
  add("GET", "/runs/{run}/statistics", &PlantRoutes::statistics);
  add("POST", "/runs/{run}/play", &PlantRoutes::play);
  add("POST", "/runs/{run}/pause", &PlantRoutes::pause);
  add("POST", "/runs/{run}/step", &PlantRoutes::step);
  add("POST", "/runs/{run}/evaluate", &PlantRoutes::evaluate);
  add("POST", "/runs/{run}/end", &PlantRoutes::end);
}

}  // namespace fieldcast::service
