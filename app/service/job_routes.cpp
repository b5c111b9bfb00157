#include <algorithm>
#include <fstream>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>

#include "app/pipeline/plan.hpp"
#include "app/service/routes.hpp"
#include "core/files.hpp"
#include "jobs/schedules.hpp"

namespace fieldcast::service {
namespace {

/// Without the paths of this machine, which are of no use to a client.
Json for_client(const jobs::Status& status) {
  auto json = as_json(status);
  json.erase("dir");
  json.erase("log");
  return json;
}

std::string text_in(const Json& body, const char* key) {
  constexpr std::size_t longest = 200;
  if (!body.contains(key)) return "";
  if (!body[key].is_string() || body[key].get_ref<const std::string&>().size() > longest)
    throw Rejection(400, "'{}' must be text of at most {} bytes.", key, longest);
  return body[key];
}

jobs::Overrides overrides_in(const Json& body, const Offer& offer) {
  jobs::Overrides overrides;
  if (!body.contains("overrides")) return overrides;
  if (!body["overrides"].is_object())
    throw Rejection(400, "'overrides' must be an object of keys and numbers.");
  for (const auto& item : body["overrides"].items()) {
    const auto bounds = offer.overrides.find(item.key());
    if (bounds == offer.overrides.end())
      throw Rejection(400, "'{:.100}' may not be overridden. /studies lists what may.", item.key());
    const auto [low, high] = bounds->second;
    if (!item.value().is_number() || item.value().get<double>() < low ||
        item.value().get<double>() > high)
      throw Rejection(400, "'{}' must be a number from {} to {}.", item.key(), low, high);
    overrides[item.key()] = item.value();
  }
  return overrides;
}

/// The token stands for the operator, so a client sees the operator's jobs and no one else's.
class JobRoutes {
 public:
  JobRoutes(jobs::Jobs jobs, Settings settings)
      : jobs_(std::move(jobs)), settings_(std::move(settings)) {}

  Reply studies(const Call& /*call*/) {
    auto all = Json::object();
    for (const auto& [name, offer] : settings_.studies) {
      all[name]["command"] = offer.work.command;
      auto& overrides = all[name]["overrides"] = Json::object();
      for (const auto& [key, bounds] : offer.overrides) overrides[key] = {bounds.low, bounds.high};
    }
    return json_reply({{"studies", all},
                       {"events", settings_.events},
                       {"max_jobs", settings_.max_jobs},
                       {"max_request_bytes", settings_.max_request_bytes}});
  }

  Reply submit(const Call& call) {
    const auto body = call.json({"study", "key", "overrides"});
    if (!body.contains("study"))
      throw Rejection(400, "'study' is missing. /studies lists those on offer.");
    const auto offer = settings_.studies.find(text_in(body, "study"));
    if (offer == settings_.studies.end())
      throw Rejection(404, "no such study is on offer. /studies lists those that are.");
    auto work = offer->second.work;
    work.overrides = overrides_in(body, offer->second);
    // The prefix keeps a client's keys apart from those of timers and the operator's jobs.
    if (const auto key = text_in(body, "key"); !key.empty()) work.key = "client/" + key;

    const std::scoped_lock lock(submitting_);
    const bool is_new = is_unknown(work.key);
    if (is_new) check_room(1);
    try {
      const auto status = jobs_.submit(work, std::bind_front(app::check_study, work.command));
      auto reply = json_reply(for_client(status), is_new ? 201 : 200);
      reply.headers["Location"] = "/jobs/" + status.id;
      return reply;
    } catch (const InputError& error) {
      if (!is_new)
        throw Rejection(409, "this key is in use by a job with another study or other overrides.");
      std::string message = error.what();
      if (message.starts_with(work.study.string()))
        message.replace(0, work.study.string().size(), offer->first);
      throw Rejection(400, "{}", message);
    }
  }

  Reply fire(const Call& call) {
    const auto key = text_in(call.json({"key"}), "key");
    const jobs::Schedules schedules(jobs_);
    const auto waiting = schedules.waiting_for(call.part);
    if (std::ranges::count(settings_.events, call.part) == 0 || waiting.empty())
      throw Rejection(404, "no such event is on offer, or no schedule waits for it.");
    const std::scoped_lock lock(submitting_);
    const auto new_jobs = std::ranges::count_if(waiting, [&](const jobs::Schedule& schedule) {
      return is_unknown(jobs::Schedules::key_of(schedule, call.part, key));
    });
    if (new_jobs > 0) check_room(new_jobs);
    return listing(schedules.fire(call.part, key));
  }

  Reply list(const Call& /*call*/) { return listing(jobs_.list()); }
  Reply status(const Call& call) { return json_reply(for_client(job_in(call))); }

  Reply cancel(const Call& call) {
    const auto status = job_in(call);
    if (status.command == "schedule")
      throw Rejection(403, "this is a schedule's timer, which the operator alone can end.");
    return json_reply(for_client(jobs_.cancel(status.id)));
  }

  Reply log(const Call& call) {
    constexpr std::streamoff most = 1 << 20;
    std::ifstream file(job_in(call).log, std::ios::ate);
    file.seekg(std::max<std::streamoff>(0, file.tellg() - most));
    return {.type = "text/plain; charset=utf-8", .body = {std::istreambuf_iterator(file), {}}};
  }

  Reply result(const Call& call) {
    auto json = as_json(collected(call));
    for (const char* path : {"artifact", "results", "report", "samples"}) json.erase(path);
    return json_reply(json);
  }

  Reply report(const Call& call) {
    const std::filesystem::path file = as_json(collected(call)).value("report", "");
    if (!is_regular_file(file)) throw Rejection(404, "this job has no report, or it was pruned.");
    return file_reply(file, "text/html; charset=utf-8");
  }

  Reply artifact(const Call& call) {
    const auto file = collected(call).artifact;
    if (file.empty()) throw Rejection(404, "this job publishes no artifact. Ask for its result.");
    return file_reply(file, "application/zip");
  }

 private:
  static Reply listing(const std::vector<jobs::Status>& statuses) {
    auto all = Json::array();
    for (const auto& status : statuses)
      if (status.own) all.push_back(for_client(status));
    return json_reply({{"jobs", all}});
  }

  [[nodiscard]] jobs::Status job_in(const Call& call) const {
    try {
      if (auto status = jobs_.status(call.part); status.own) return status;
    } catch (const InputError&) {
      // Its message would name the store.
    }
    throw Rejection(404, "there is no such job.");
  }

  [[nodiscard]] jobs::Collected collected(const Call& call) const {
    const auto status = job_in(call);
    if (status.state != jobs::State::succeeded)
      throw Rejection(409, "the job is {}.", to_string(status.state));
    return jobs_.collect(status.id);
  }

  [[nodiscard]] bool is_unknown(const std::string& key) const {
    return key.empty() || !jobs_.find(key);
  }

  void check_room(std::ptrdiff_t wanted) const {
    const auto active = std::ranges::count_if(jobs_.list(), [](const jobs::Status& status) {
      return status.own && !status.ended() && status.command != "schedule";
    });
    if (active + wanted > settings_.max_jobs)
      throw Rejection(429, "{} jobs are queued or running, and the limit is {}. Try again later.",
                      active, settings_.max_jobs);
  }

  jobs::Jobs jobs_;
  Settings settings_;
  std::mutex submitting_;  ///< So that two calls cannot both take the last place.
};

}  // namespace

void add_job_routes(Router& router, const jobs::Jobs& jobs, const Settings& settings) {
  const auto routes = std::make_shared<JobRoutes>(jobs, settings);
  const auto add = [&](const char* method, const char* pattern,
                       Reply (JobRoutes::*handler)(const Call&),
                       Router::Weight weight = Router::Weight::light) {
    router.add(method, pattern, std::bind_front(handler, routes), weight);
  };
  constexpr auto heavy = Router::Weight::heavy;
  add("GET", "/studies", &JobRoutes::studies);
  add("POST", "/jobs", &JobRoutes::submit);
  add("GET", "/jobs", &JobRoutes::list);
  add("GET", "/jobs/{job}", &JobRoutes::status);
  add("POST", "/jobs/{job}/cancel", &JobRoutes::cancel);
  add("GET", "/jobs/{job}/log", &JobRoutes::log, heavy);
  add("GET", "/jobs/{job}/result", &JobRoutes::result, heavy);
  add("GET", "/jobs/{job}/report", &JobRoutes::report, heavy);
  add("GET", "/jobs/{job}/artifact", &JobRoutes::artifact, heavy);
  add("POST", "/events/{event}", &JobRoutes::fire);
}

}  // namespace fieldcast::service
