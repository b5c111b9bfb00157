#include "jobs/job.hpp"

#include <fmt/chrono.h>

#include <array>
#include <nlohmann/json.hpp>

#include "jobs/schedules.hpp"

namespace fieldcast::jobs {

std::string_view to_string(State state) {
  constexpr std::array names{"queued", "running", "succeeded", "failed", "cancelled"};
  return names.at(static_cast<std::size_t>(state));
}

std::string time_text(Time time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(time)));
}

Json as_json(const Status& status) {
  Json json;
  json["job"] = status.id;
  json["state"] = to_string(status.state);
  json["reason"] = status.reason;
  json["name"] = status.name;
  json["command"] = status.command;
  json["backend"] = status.backend;
  json["starts"] = status.starts;
  json["submitted"] = time_text(status.submitted);
  if (status.not_before > 0) json["not_before"] = time_text(status.not_before);
  if (status.finished > 0) json["finished"] = time_text(status.finished);
  if (!status.key.empty()) json["key"] = status.key;
  if (!status.slurm_id.empty()) json["slurm_id"] = status.slurm_id;
  if (status.progress) {
    auto& progress = json["progress"];
    progress["done"] = status.progress->done;
    progress["total"] = status.progress->total;
    if (status.progress->seconds_remaining)
      progress["seconds_remaining"] = *status.progress->seconds_remaining;
  }
  if (!status.folder.empty()) json["dir"] = status.folder.string();
  json["log"] = status.log.string();
  return json;
}

Json as_json(const Collected& collected) {
  auto json = Json::parse(collected.result, nullptr, false);
  if (!json.is_object()) json = Json::object();
  if (!collected.artifact.empty()) {
    json["artifact"] = collected.artifact.string();
    json["sha256"] = collected.sha256;
  }
  return json;
}

Json as_json(const ScheduleStatus& status) {
  const auto& schedule = status.schedule;
  Json json;
  json["name"] = schedule.name;
  json["study"] = schedule.work.study.string();
  json["backend"] = schedule.work.profile.backend;
  json["every"] = schedule.calendar;
  json["on"] = schedule.events;
  if (status.next > 0) json["next"] = time_text(status.next);
  json["timer"] = status.timer;
  json["last_job"] = status.last_job;
  json["trouble"] = status.trouble;
  return json;
}

}  // namespace fieldcast::jobs
