#include "app/cli/job_options.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/pipeline/worker_launch.hpp"
#include "app/report/wording.hpp"
#include "core/files.hpp"
#include "core/table.hpp"
#include "runtime/store.hpp"

namespace fieldcast::cli {

std::vector<Option> SubmissionOptions::options(bool needs_study, const std::vector<Option>& own) {
  std::vector<Option> all{
      {"STUDY", &work_.study, "The study file", needs_study},
      {"--backend", &backend_, "local or slurm (default: the profile's, else local)"},
      {"--profile", &profile_,
       "The site's settings (default: $FIELDCAST_PROFILE, else STORE/profile.toml)"},
      {"--command", &work_.command, "run (default), converge, update, solve or simulate"},
      {"--measured", &measured_, "Measured modes; makes the command `update`"},
      assignment_option("--override", overrides_, "A number in the study, as design.points=80"),
      {"--dir", &work_.folder, "The run folder (default: a new one, which `prune` removes)"},
      {"--ranks", &ranks_,
       "As for the command (default: one for each core, or the whole allocation)"},
      {"--ranks-per-point", &ranks_per_point_,
       "MPI ranks that share each point (default: the profile's)"},
      store_option(store)};
  all.insert(all.end(), own.begin(), own.end());
  all.push_back({"ARGUMENTS", &work_.arguments, "After --: more options for the command"});
  return all;
}

jobs::Submission SubmissionOptions::submission() const {
  const auto& commands = jobs::job_commands;
  auto work = work_;
  if (std::ranges::count(commands, work.command) == 0)
    throw InputError({.key = "--command"}, "'{}' cannot be a job. {}", work.command,
                     suggest(work.command, commands));
  if (!measured_.empty()) {
    if (work.command == "run") work.command = "update";
    if (!std::filesystem::is_regular_file(measured_))
      static_cast<void>(read_file(measured_));  // For its message.
    work.arguments.insert(work.arguments.end(), {"--measured", measured_});
  }
  for (const auto& assignment : overrides_) {
    const auto equals = assignment.rfind('=');
    const auto number =
        equals == std::string::npos ? std::nullopt : parse_number(assignment.substr(equals + 1));
    if (!number)
      throw InputError({.key = "--override " + assignment},
                       "is not KEY=NUMBER. Write it as design.points=80.");
    work.overrides[assignment.substr(0, equals)] = *number;
  }
  work.profile = jobs::read_profile(profile_, Store(store).folder(), backend_);
  if (ranks_) app::check_ranks(work.workers = *ranks_);
  if (ranks_per_point_) app::check_ranks(work.profile.ranks_per_point = *ranks_per_point_);
  return work;
}

Option job_argument(std::string& id) { return {"JOB", &id, "As `submit` gave it", true}; }

std::string state_text(const jobs::Status& status) {
  std::string text(to_string(status.state));
  if (const auto& progress = status.progress; progress && status.state != jobs::State::succeeded) {
    text += fmt::format(", {} of {} points done", progress->done, progress->total);
    if (progress->seconds_remaining)
      text += fmt::format(", about {} of work left",
                          report::duration_text(*progress->seconds_remaining));
  }
  return status.reason.empty() ? text : text + ": " + status.reason;
}

}  // namespace fieldcast::cli
