// The commands that make jobs: submit and schedule.

#include <fmt/ranges.h>

#include "app/cli/command.hpp"
#include "app/cli/job_options.hpp"
#include "app/pipeline/plan.hpp"
#include "app/report/wording.hpp"
#include "campaign/models/command_model.hpp"
#include "core/study.hpp"
#include "jobs/dry_run.hpp"
#include "jobs/schedules.hpp"

namespace fieldcast::cli {
namespace {

/// Checks the study. A command model is read in full too, unless its program may come from the
/// job's environment modules.
void check_submission(const jobs::Submission& work, const std::filesystem::path& study) {
  app::check_study(work.command, study);
  if (work.command == "simulate" || (work.profile.on_slurm() && !work.profile.modules.empty()))
    return;
  if (const app::Plan plan(study); plan.is_command())
    static_cast<void>(campaign::make_command_model(plan.study));
}

void print_dry_run(const jobs::DryRun& outcome) {
  fmt::print("{}", outcome.script.empty() ? "" : outcome.script + "\n");
  fmt::print("The job is valid, and was not submitted.\n");
  if (!outcome.estimate) return;
  const auto& estimate = *outcome.estimate;
  fmt::print("wall time: {} before the fit, in {} start(s)\n",
             report::duration_text(estimate.wall_seconds), estimate.starts);
  fmt::print("memory:    {:.0f} MB on each node\n", estimate.node_bytes / 1e6);
  fmt::print("disk:      {} MB, of {:.0f} MB free\n", report::rounded(estimate.disk_bytes / 1e6, 2),
             estimate.free_bytes / 1e6);
}

class Submit final : public Command {
 public:
  Usage usage() override {
    return {"submit", "Start a study as a background job, locally or on SLURM",
            options_.options(
                true,
                {{"--key", &key_, "Submitting again with this key gives the same job"},
                 {"--dry-run", &dry_run_, "Check the job, and estimate its time, memory and disk"},
                 json_option(json_)})};
  }

  Exit run() override {
    auto work = options_.submission();
    work.key = key_;
    const jobs::Jobs jobs(options_.store);
    const auto check = [&](const std::filesystem::path& study) { check_submission(work, study); };
    if (dry_run_) {
      const auto outcome = jobs::dry_run(jobs, work, check);
      for (const auto& warning : outcome.warnings) note("warning: " + warning);
      json_ ? print_json(as_json(outcome)) : print_dry_run(outcome);
      return Exit::done;
    }
    const auto status = jobs.submit(work, check);
    if (json_) {
      print_json(as_json(status));
    } else {
      note(state_text(status));
      fmt::print("{}\n", status.id);
    }
    return Exit::done;
  }

 private:
  SubmissionOptions options_;
  std::string key_;
  bool dry_run_ = false;
};

void print_schedule(const jobs::ScheduleStatus& status) {
  const auto& schedule = status.schedule;
  fmt::print("{}: {} {} ({})\n", schedule.name, schedule.work.command, schedule.work.study.string(),
             schedule.work.profile.backend);
  if (status.next > 0)
    fmt::print("  every:    {}; next at {}, by {}\n", schedule.calendar,
               jobs::time_text(status.next),
               status.timer == "scrontab" ? status.timer : "job " + status.timer);
  if (!schedule.events.empty()) fmt::print("  on:       {}\n", fmt::join(schedule.events, ", "));
  if (!status.last_job.empty()) fmt::print("  last job: {}\n", status.last_job);
  if (!status.trouble.empty()) fmt::print("  trouble:  {}\n", status.trouble);
}

class ScheduleStudy final : public Command {
 public:
  Usage usage() override {
    return {"schedule", "Submit a study periodically or on events, or list the schedules",
            options_.options(
                false,
                {{"--every", &schedule_.calendar, "quarterly, monthly, ..., or cron's five fields"},
                 assignment_option("--on", schedule_.events, "An event, such as storm"),
                 {"--name", &schedule_.name, "The schedule's name (default: the study's)"},
                 {"--fire", &event_, "Report an event, which submits the studies that wait for it"},
                 {"--key", &key_, "With --fire: reporting again with this key gives the same jobs"},
                 {"--remove", &to_remove_, "End the schedule of this name"},
                 {"--tick", &to_tick_, "What the timer of this schedule runs"},
                 json_option(json_)})};
  }

  Exit run() override {
    schedule_.work = options_.submission();
    const bool adds = !schedule_.work.study.empty();
    if (int{adds} + int{!event_.empty()} + int{!to_remove_.empty()} + int{!to_tick_.empty()} > 1)
      throw InputError({}, "give only one of STUDY, --fire, --remove and --tick.");
    if (!adds && !(schedule_.calendar.empty() && schedule_.events.empty()))
      throw InputError({}, "--every and --on need a STUDY. Name it.");
    const jobs::Schedules schedules{jobs::Jobs(options_.store)};
    if (adds) return show(add(schedules));
    if (!to_tick_.empty()) return show(schedules.tick(to_tick_));
    if (!event_.empty()) return fire(schedules);
    if (!to_remove_.empty()) schedules.remove(to_remove_);
    return list(schedules);
  }

 private:
  jobs::ScheduleStatus add(const jobs::Schedules& schedules) {
    const auto& work = schedule_.work;
    check_submission(work, work.study);
    if (schedule_.name.empty()) {
      schedule_.name =
          work.command == "simulate" ? work.study.stem().string() : Study(work.study).name;
      if (work.command != "run") schedule_.name += "-" + work.command;
    }
    return schedules.add(schedule_);
  }

  [[nodiscard]] Exit show(const jobs::ScheduleStatus& status) const {
    json_ ? print_json(as_json(status)) : print_schedule(status);
    if (!status.trouble.empty()) throw WorkError("{}", status.trouble);
    return Exit::done;
  }

  [[nodiscard]] Exit fire(const jobs::Schedules& schedules) const {
    auto all = Json::array();
    for (const auto& status : schedules.fire(event_, key_)) {
      all.push_back(as_json(status));
      if (!json_) fmt::print("{}\n", status.id);
    }
    if (json_) print_json({{"jobs", all}});
    return Exit::done;
  }

  [[nodiscard]] Exit list(const jobs::Schedules& schedules) const {
    auto all = Json::array();
    for (const auto& status : schedules.list(note)) {
      all.push_back(as_json(status));
      if (!json_) print_schedule(status);
    }
    if (json_) print_json({{"schedules", all}});
    return Exit::done;
  }

  SubmissionOptions options_;
  jobs::Schedule schedule_;
  std::string event_;
  std::string key_;
  std::string to_remove_;
  std::string to_tick_;
};

}  // namespace

std::unique_ptr<Command> make_submit() { return std::make_unique<Submit>(); }
std::unique_ptr<Command> make_schedule() { return std::make_unique<ScheduleStudy>(); }

}  // namespace fieldcast::cli
