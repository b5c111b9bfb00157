#include "jobs/schedules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "core/files.hpp"
#include "core/sharing.hpp"
#include "core/stopwatch.hpp"
#include "jobs/calendar.hpp"
#include "jobs/dry_run.hpp"
#include "jobs/intake.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/slurm/script.hpp"
#include "jobs/slurm/scrontab.hpp"
#include "jobs/snapshot.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

constexpr const char* schedule_file = "schedule.json";
constexpr const char* timer_note = "timer";
/// A timer for one run, for which scrontab has come too early.
constexpr const char* bridge_note = "bridge";
/// The zone in which the calendar was set. Without this note, each machine takes its own.
constexpr const char* zone_note = "zone";
constexpr const char* served_note = "served";  ///< No time up to this one is still due.
constexpr const char* last_job_note = "last-job";
constexpr const char* by_scrontab = "scrontab";

fs::path write_tick_script(const Jobs& jobs, const Schedule& schedule, const fs::path& folder) {
  auto script = folder / "tick";
  std::vector<std::string> command{jobs.program(), "schedule", "--store",
                                   jobs.store(),   "--tick",   schedule.name};
  // A scrontab entry gets only the user's login environment.
  if (const auto conf = slurm::current_conf(); !conf.empty())
    command.insert(command.begin(), {"env", "SLURM_CONF=" + conf});
  write_file(script,
             fmt::format("{}exec {} >> {} 2>&1\n", slurm::script_start(schedule.work.profile, ""),
                         slurm::shell_words(command),
                         slurm::shell_words(std::array{(folder / "log").string()})));
  permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script;
}

Calendar calendar_of(const Schedule& schedule, const fs::path& folder) {
  return Calendar(schedule.calendar, TimeZone(first_line_of(folder / zone_note)));
}

}  // namespace

fs::path Schedules::folder_of(const std::string& name) const {
  if (name.empty() || name.size() > 100 || name[0] == '.' || name[0] == '-' ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == '/'; }))
    throw InputError({}, "'{}' cannot name a schedule. Leave out '/', and a leading '.' or '-'.",
                     name);
  return jobs_.store() / "schedules" / name;
}

Schedule Schedules::read(const std::string& name) const {
  const auto file = folder_of(name) / schedule_file;
  if (!exists(file))
    throw InputError({jobs_.store().string()},
                     "holds no schedule '{}'. `fieldcast schedule` lists those that it does.",
                     name);
  if (!is_own_file(file)) throw InputError({}, "the schedule '{}' is another user's.", name);
  return read_schedule(file);
}

std::vector<Schedule> Schedules::read_all(const Notify& notify) const {
  std::vector<Schedule> all;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(jobs_.store() / "schedules", none)) {
    try {
      if (!exists(entry.path() / schedule_file)) continue;
      auto schedule = read_schedule(entry.path() / schedule_file);
      // The folder decides the name, so that no schedule can impersonate another.
      schedule.name = entry.path().filename();
      static_cast<void>(folder_of(schedule.name));
      all.push_back(std::move(schedule));
    } catch (const std::runtime_error& error) {
      if (notify) notify(fmt::format("warning: {}", error.what()));
    }
  }
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return all;
}

ScheduleStatus Schedules::add(Schedule schedule) const {
  if (schedule.calendar.empty() && schedule.events.empty())
    throw InputError(
        {}, "a schedule needs a calendar or an event. Add --every quarterly, or --on storm.");
  if (!schedule.calendar.empty()) schedule.calendar = Calendar(schedule.calendar).cron();
  if (schedule.created == 0) schedule.created = static_cast<Time>(now());
  auto& work = schedule.work;
  // What would fail months from now should fail today.
  Snapshot().add(work.study, work.overrides);
  if (work.profile.on_slurm()) test_with_slurm(new_job(jobs_, work));
  work.study = absolute(work.study);
  if (!work.folder.empty()) work.folder = absolute(work.folder);
  for (auto& argument : work.arguments)
    if (names_a_file(argument)) argument = fs::absolute(argument);

  const auto folder = folder_of(schedule.name);
  if (exists(folder / schedule_file)) static_cast<void>(read(schedule.name));  // It must be ours.
  make_store_folder(folder.parent_path());
  create_directory(folder);
  stop_timer(schedule.name);
  write_schedule(folder / schedule_file, schedule);
  write_file(folder / zone_note, TimeZone::local_from(schedule.created).text());
  if (!schedule.calendar.empty() && work.profile.on_slurm() && work.profile.scrontab)
    try_scrontab(schedule);
  return advance(schedule);
}

void Schedules::try_scrontab(const Schedule& schedule) const {
  const auto folder = folder_of(schedule.name);
  // scrontab reads the calendar in the controller's time zone, which may not be the schedule's.
  const auto keeps_time = [&] {
    const auto next = slurm::next_cron_run(folder);
    return !next || calendar_of(schedule, folder).next_after(*next - 60) == *next / 60 * 60;
  };
  if (slurm::add_cron_entry(schedule, folder, write_tick_script(jobs_, schedule, folder)) &&
      (keeps_time() || !slurm::remove_cron_entry(folder)))
    write_file(folder / timer_note, by_scrontab);
  else
    fs::remove(folder / timer_note);
}

void Schedules::stop_timer(const std::string& name) const {
  const auto folder = folder_of(name);
  const auto timer = first_line_of(folder / timer_note);
  if (timer == by_scrontab && !slurm::remove_cron_entry(folder))
    throw WorkError("scrontab did not remove the entry of '{}'. Try again when SLURM answers.",
                    name);
  for (const char* note : {timer_note, bridge_note}) {
    const auto id = first_line_of(folder / note);
    if (!id.empty() && exists(jobs_.store() / "jobs" / id)) jobs_.cancel(id);
    fs::remove(folder / note);
  }
}

void Schedules::remove(const std::string& name) const {
  static_cast<void>(read(name));
  stop_timer(name);
  fs::remove(folder_of(name) / schedule_file);
  remove_all(folder_of(name));
}

void Schedules::set_timer(const Schedule& schedule, Time time, const char* note) const {
  Submission timer{.command = "schedule",
                   .arguments = {"--tick", schedule.name},
                   .profile = slurm::submitter_profile(schedule.work.profile),
                   .not_before = time};
  // A timer that was cancelled keeps its key, so its replacement takes the next.
  for (int number = 1;; ++number) {
    timer.key = fmt::format("timer/{}/{}/{}/{}", schedule.name, schedule.created, time, number);
    const auto known = jobs_.find(timer.key);
    if (known && known->ended() && now() < static_cast<double>(time)) continue;
    const auto id = known ? known->id : jobs_.submit(timer).id;
    const auto file = folder_of(schedule.name) / note;
    if (first_line_of(file) != id) write_file(file, id);
    return;
  }
}

Status Schedules::submit(const Schedule& schedule, const std::string& key) const {
  auto work = schedule.work;
  work.key = key;
  auto status = jobs_.submit(work);
  write_file(folder_of(schedule.name) / last_job_note, status.id);
  return status;
}

ScheduleStatus Schedules::advance(const Schedule& schedule) const {
  const auto folder = folder_of(schedule.name);
  ScheduleStatus status{schedule};
  const auto attempt = [&](const std::function<void()>& action) {
    try {
      if (is_own_file(folder / schedule_file)) action();
    } catch (const std::runtime_error& error) {
      status.trouble = error.what();
    }
  };
  if (!schedule.calendar.empty()) {
    const auto calendar = calendar_of(schedule, folder);
    const auto time = static_cast<Time>(now());
    status.next = calendar.next_after(time);
    attempt([&] {
      const auto timer = [&] { return first_line_of(folder / timer_note); };
      if (timer() == by_scrontab && slurm::cron_entry_has_ended(folder)) try_scrontab(schedule);
      if (timer() != by_scrontab) set_timer(schedule, status.next, timer_note);
    });
    const Time served = std::atoll(first_line_of(folder / served_note).c_str());
    if (const auto due = calendar.next_after(std::max(served, schedule.created)); due <= time)
      attempt([&] {
        submit(schedule, fmt::format("schedule/{}/{}/{}", schedule.name, schedule.created, due));
        write_file(folder / served_note, std::to_string(time));
      });
  }
  status.timer = first_line_of(folder / timer_note);
  status.last_job = first_line_of(folder / last_job_note);
  return status;
}

std::vector<ScheduleStatus> Schedules::list(const Notify& notify) const {
  const auto schedules = read_all(notify);
  std::vector<ScheduleStatus> all;
  all.reserve(schedules.size());
  for (const auto& schedule : schedules) all.push_back(advance(schedule));
  return all;
}

ScheduleStatus Schedules::tick(const std::string& name) const {
  const auto schedule = read(name);
  const auto& profile = schedule.work.profile;
  const auto folder = folder_of(name);
  const auto served = first_line_of(folder / served_note);
  auto status = advance(schedule);
  // The controller's clock may be ahead, or its summer time may begin on another day.
  if (status.timer == by_scrontab && first_line_of(folder / served_note) == served)
    set_timer(schedule, status.next, bridge_note);

  // Nobody else may look for months, so what SLURM has not confirmed is seen to here.
  const Stopwatch clock;
  for (const auto& id : {status.timer, first_line_of(folder / bridge_note), status.last_job}) {
    if (!profile.on_slurm() || id.empty() || !exists(jobs_.store() / "jobs" / id)) continue;
    for (auto job = jobs_.status(id); !job.ended() && job.slurm_id.empty();
         job = jobs_.status(id)) {
      if (clock.seconds() > 600) throw WorkError("job {}: {}", id, job.reason);
      std::this_thread::sleep_for(std::chrono::duration<double>(profile.poll_seconds));
    }
  }
  return status;
}

std::vector<Schedule> Schedules::waiting_for(const std::string& event) const {
  auto all = read_all({});
  std::erase_if(all, [&](const Schedule& schedule) {
    return std::ranges::count(schedule.events, event) == 0 ||
           !is_own_file(folder_of(schedule.name) / schedule_file);
  });
  return all;
}

std::string Schedules::key_of(const Schedule& schedule, const std::string& event,
                              const std::string& occurrence) {
  return occurrence.empty() ? "" : fmt::format("event/{}/{}/{}", schedule.name, event, occurrence);
}

std::vector<Status> Schedules::fire(const std::string& event, const std::string& occurrence) const {
  const auto schedules = waiting_for(event);
  if (schedules.empty())
    throw InputError(
        {}, "none of your schedules waits for '{}'. Add one with `schedule STUDY --on {}`.", event,
        event);
  std::vector<Status> submitted;
  std::string troubles;
  for (const auto& schedule : schedules) {
    try {
      submitted.push_back(submit(schedule, key_of(schedule, event, occurrence)));
    } catch (const std::runtime_error& error) {
      troubles += fmt::format(" {}: {}", schedule.name, error.what());
    }
  }
  if (!troubles.empty())
    throw WorkError("only {} of {} schedules could be submitted.{}", submitted.size(),
                    schedules.size(), troubles);
  return submitted;
}

}  // namespace fieldcast::jobs
