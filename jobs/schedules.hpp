#pragma once

#include <string>
#include <vector>

#include "jobs/jobs.hpp"
#include "jobs/record.hpp"

namespace fieldcast::jobs {

struct ScheduleStatus {
  Schedule schedule;
  Time next = 0;         ///< Zero without a calendar.
  std::string timer;     ///< "scrontab", or the job that waits for the next time.
  std::string last_job;  ///< Empty before the first run.
  std::string trouble;   ///< Why a timer or a run could not be submitted.
};

[[nodiscard]] Json as_json(const ScheduleStatus& status);

/// Studies that are submitted on a calendar or on events. A calendar is driven by scrontab or by a
/// timer: a small job that waits until the next time, and submits the next timer before the run, so
/// that a failed run cannot end the schedule.
class Schedules {
 public:
  explicit Schedules(Jobs jobs) : jobs_(std::move(jobs)) {}

  /// Adds a schedule, replacing this user's schedule of the same name.
  ScheduleStatus add(Schedule schedule) const;
  /// Removes a schedule. Runs that are already submitted continue.
  void remove(const std::string& name) const;

  /// Lists the schedules and repairs this user's: it replaces a lost timer, and submits one run for
  /// any missed times.
  [[nodiscard]] std::vector<ScheduleStatus> list(const Notify& notify = {}) const;

  /// Called by a timer. Returns once the back end has confirmed the next timer and the run.
  ScheduleStatus tick(const std::string& name) const;

  /// This user's schedules that wait for `event`.
  [[nodiscard]] std::vector<Schedule> waiting_for(const std::string& event) const;
  /// Submits each schedule that waits for `event`. Repeating an `occurrence` returns the same jobs.
  std::vector<Status> fire(const std::string& event, const std::string& occurrence = "") const;
  /// The key of the job that fire() submits for a schedule.
  [[nodiscard]] static std::string key_of(const Schedule& schedule, const std::string& event,
                                          const std::string& occurrence);

 private:
  [[nodiscard]] std::filesystem::path folder_of(const std::string& name) const;
  [[nodiscard]] std::vector<Schedule> read_all(const Notify& notify) const;
  [[nodiscard]] Schedule read(const std::string& name) const;
  ScheduleStatus advance(const Schedule& schedule) const;
  /// Puts the calendar into the scrontab, or else leaves it to a timer.
  void try_scrontab(const Schedule& schedule) const;
  /// `note` gets the timer's id.
  void set_timer(const Schedule& schedule, Time time, const char* note) const;
  void stop_timer(const std::string& name) const;
  Status submit(const Schedule& schedule, const std::string& key) const;

  Jobs jobs_;
};

}  // namespace fieldcast::jobs
