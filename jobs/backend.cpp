#include "jobs/backend.hpp"

#include <fmt/ranges.h>

namespace fieldcast::jobs {

std::vector<std::string> runner_command(const Job& job) {
  return {job.record.program, "execute", job.id(), "--store", job.store()};
}

Launch work_launch(const Job& job) {
  const auto& work = job.record.work;
  const auto& profile = work.profile;
  Launch launch{{job.record.program, work.command}, job_environment(), job.folder()};
  auto& words = launch.command;
  const auto add = [&](const char* option, int count) {
    if (count > 0) words.insert(words.end(), {option, std::to_string(count)});
  };
  if (!work.study.empty()) words.push_back(work.study);
  const int allocated = profile.on_slurm() ? profile.ranks() : 0;
  if (work.command == "run") {
    words.insert(words.end(), {"--dir", job.run_folder().string()});
    add("--ranks", work.workers > 0 ? work.workers : allocated / profile.ranks_per_point);
    if (profile.ranks_per_point > 1) add("--ranks-per-point", profile.ranks_per_point);
  } else if (const int ranks = work.workers > 0 ? work.workers : allocated; ranks > 1) {
    add(work.command == "simulate" ? "--threads" : "--ranks", ranks);
  }
  words.insert(words.end(), work.arguments.begin(), work.arguments.end());
  words.emplace_back("--json");
  launch.environment["FIELDCAST_STORE"] = job.store();
  if (profile.on_slurm())
    launch.environment["FIELDCAST_LAUNCHER"] =
        profile.launcher.empty() ? "" : fmt::format("\"{}\"", fmt::join(profile.launcher, "\" \""));
  return launch;
}

Environment job_environment() {
  auto environment = current_environment();
  environment.erase("FIELDCAST_TOKEN");
  return environment;
}

std::string out_of_restarts(const Job& job) {
  const auto folder = job.run_folder();
  return fmt::format("it was interrupted once more than the profile's restarts = {} allow.{}",
                     job.profile().restarts,
                     folder.empty() ? "" : " To go on, submit again with --dir " + folder.string());
}

}  // namespace fieldcast::jobs
