#include "jobs/record.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/files.hpp"

namespace fieldcast::jobs {

NLOHMANN_JSON_SERIALIZE_ENUM(State, {{State::failed, "failed"},
                                     {State::succeeded, "succeeded"},
                                     {State::cancelled, "cancelled"}})

namespace {

namespace fs = std::filesystem;

constexpr const char* record_file = "job.json";
constexpr const char* outcome_file = "outcome.json";

// Each list of fields serves both reading and writing.
void each_field(Profile& profile, auto field) {
  field("backend", profile.backend);
  field("ranks_per_point", profile.ranks_per_point);
  field("restarts", profile.restarts);
  field("scratch", profile.scratch);
  field("at_once", profile.at_once);
  field("partition", profile.partition);
  field("account", profile.account);
  field("qos", profile.qos);
  field("nodes", profile.nodes);
  field("ranks_per_node", profile.ranks_per_node);
  field("megabytes", profile.megabytes);
  field("minutes", profile.minutes);
  field("warning_seconds", profile.warning_seconds);
  field("launcher", profile.launcher);
  field("modules", profile.modules);
  field("sbatch", profile.sbatch);
  field("poll_seconds", profile.poll_seconds);
  field("scrontab", profile.scrontab);
}

void each_field(Submission& work, auto field) {
  field("command", work.command);
  field("study", work.study);
  field("arguments", work.arguments);
  field("overrides", work.overrides);
  field("key", work.key);
  field("folder", work.folder);
  field("workers", work.workers);
  field("not_before", work.not_before);
  each_field(work.profile, field);
}

void each_field(JobRecord& record, auto field) {
  field("name", record.name);
  field("submitted", record.submitted);
  field("request_digest", record.request_digest);
  field("program", record.program);
  field("slurm_conf", record.slurm_conf);
  field("owns_folder", record.owns_folder);
  each_field(record.work, field);
}

void each_field(JobOutcome& outcome, auto field) {
  field("state", outcome.state);
  field("reason", outcome.reason);
  field("artifact", outcome.artifact);
  field("sha256", outcome.sha256);
  field("finished", outcome.finished);
}

void each_field(Schedule& schedule, auto field) {
  field("name", schedule.name);
  field("calendar", schedule.calendar);
  field("events", schedule.events);
  field("created", schedule.created);
  each_field(schedule.work, field);
}

std::string encoded(auto value, Json::error_handler_t bad_text = Json::error_handler_t::strict) {
  Json json{{"format_version", record_format}};
  each_field(value, [&](const char* key, const auto& field) { json[key] = field; });
  try {
    return json.dump(1, ' ', false, bad_text) + "\n";
  } catch (const Json::type_error&) {
    throw InputError(
        {}, "a job's names, paths and key must be UTF-8 text. Change the one that is not.");
  }
}

template <typename Value>
Value decoded(const fs::path& file) {
  try {
    const auto json = Json::parse(read_file(file));
    if (json.at("format_version") > record_format)
      throw InputError({file.string()}, "was written by a newer release. Upgrade fieldcast.");
    Value value;
    each_field(value,
               [&]<typename T>(const char* key, T& field) { field = json.at(key).get<T>(); });
    return value;
  } catch (const Json::exception& error) {
    throw InputError({file.string()}, "is damaged ({}). Restore it, or remove its folder.",
                     error.what());
  }
}

/// Returns a discarded value if the file is missing or is not JSON.
Json json_in(const fs::path& file) { return Json::parse(std::ifstream(file), nullptr, false); }

}  // namespace

void write_record(const fs::path& folder, const JobRecord& record) {
  write_file(folder / record_file, encoded(record));
}

void write_schedule(const fs::path& file, const Schedule& schedule) {
  write_file(file, encoded(schedule));
}

Schedule read_schedule(const fs::path& file) { return decoded<Schedule>(file); }

Job::Job(fs::path folder)
    : record(decoded<JobRecord>(folder / record_file)), folder_(std::move(folder)) {}

Job::Job(fs::path folder, JobRecord contents)
    : record(std::move(contents)), folder_(std::move(folder)) {}

fs::path Job::run_folder() const {
  return record.work.folder.empty() ? "" : folder_ / record.work.folder;
}

bool Job::is_own() const { return is_own_file(folder_ / record_file); }

std::string Job::note(const std::string& name) const { return first_line_of(folder_ / name); }

void Job::set_note(const std::string& name, const std::string& text) const {
  if (note(name) != text) write_file(folder_ / name, text + "\n");
}

int Job::starts() const { return std::atoi(note("starts").c_str()); }

bool Job::has_ended() const { return exists(folder_ / outcome_file); }

std::optional<JobOutcome> Job::outcome() const {
  if (!has_ended()) return std::nullopt;
  return decoded<JobOutcome>(folder_ / outcome_file);
}

void Job::end(JobOutcome outcome) const {
  outcome.finished = static_cast<Time>(now());
  static_cast<void>(
      write_new_file(folder_ / outcome_file, encoded(outcome, Json::error_handler_t::replace)));
}

std::optional<JobProgress> Job::progress() const {
  if (run_folder().empty() || starts() == 0) return std::nullopt;
  auto json = json_in(run_folder() / "progress.json");
  if (!json.is_object() || !json["done"].is_number() || !json["total"].is_number())
    return std::nullopt;
  JobProgress progress{.done = json["done"], .total = json["total"]};
  if (json["seconds_remaining"].is_number())
    progress.seconds_remaining = json["seconds_remaining"].get<double>();
  return progress;
}

fs::path Job::artifact_in_result() const {
  auto json = json_in(result());
  return json.is_object() && json["artifact"].is_string()
             ? folder_ / json["artifact"].get<std::string>()
             : fs::path();
}

bool is_own_file(const fs::path& file) {
  struct stat status {};
  return lstat(file.c_str(), &status) == 0 && status.st_uid == geteuid();
}

std::string first_line_of(const fs::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

double now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace fieldcast::jobs
