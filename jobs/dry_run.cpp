#include "jobs/dry_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "jobs/backend.hpp"
#include "jobs/intake.hpp"
#include "jobs/slurm/handover.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::jobs {
namespace {

std::string price_of(const Job& job, const Jobs& jobs) {
  auto launch = work_launch(job);
  launch.command.emplace_back("--dry-run");
  launch.environment["FIELDCAST_STORE"] = jobs.store();
  launch.environment.erase("FIELDCAST_LAUNCHER");  // There is no allocation yet.
  const Descriptor result(open(job.result().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  launch.output = result.get();
  launch.errors = STDERR_FILENO;
  const auto ending = Child(launch).wait(INFINITY).value();
  if (ending.status == 2) throw InputError({}, "the study is not sound.");
  if (!ending.ok()) throw WorkError("the trial {}.", ending.describe());
  return read_file(job.result());
}

double free_bytes_at(std::filesystem::path folder) {
  while (!exists(folder)) folder = folder.parent_path();
  return static_cast<double>(space(folder).available);
}

void estimate_needs(const Job& job, DryRun& rehearsal) {
  const auto& profile = job.profile();
  const auto price = Json::parse(rehearsal.price);
  // A reduced model is checked, but has no cost estimate.
  if (!price.contains("memory_bytes")) return;
  DryRun::Estimate estimate{.wall_seconds = price.at("wall_seconds"),
                            .node_bytes = price.at("memory_bytes").get<double>() /
                                          (profile.on_slurm() ? profile.nodes : 1),
                            .disk_bytes = price.at("disk_bytes"),
                            .free_bytes = free_bytes_at(job.run_folder())};
  auto& warnings = rehearsal.warnings;
  if (estimate.disk_bytes > estimate.free_bytes)
    warnings.emplace_back("the run folder will not fit on its disk. Set the profile's scratch.");
  if (profile.on_slurm()) {
    const double usable = 60.0 * profile.minutes - slurm::warning_seconds(profile);
    estimate.starts = static_cast<int>(estimate.wall_seconds / usable) + 1;
    if (estimate.starts > profile.restarts + 1)
      warnings.emplace_back(
          "the job needs more starts than it may have. Raise the profile's time, nodes or "
          "restarts.");
    if (price.at("seconds_per_point") > usable)
      warnings.emplace_back(
          "one point takes longer than the wall limit, and only a transient resumes inside a "
          "point. Raise the profile's time or ranks_per_point.");
    if (profile.megabytes > 0 && estimate.node_bytes > profile.megabytes * 1048576.0)
      warnings.emplace_back(
          "the job needs more memory than it asks for. Raise the profile's memory, or lower "
          "ranks_per_node.");
  }
  rehearsal.estimate = estimate;
}

}  // namespace

void test_with_slurm(const Job& job) {
  try {
    slurm::test_handover(job);
  } catch (const Refusal& refusal) {
    throw InputError({}, "SLURM would refuse the job: {}", refusal.reason);
  }
}

DryRun dry_run(const Jobs& jobs, const Submission& submission, const StudyCheck& check) {
  auto job = new_job(jobs, submission);
  const DraftFolder draft(std::filesystem::temp_directory_path());
  permissions(draft.path, std::filesystem::perms::owner_all);
  take_snapshot(job.record, draft.path, check);

  DryRun rehearsal;
  if (job.profile().on_slurm()) {
    test_with_slurm(job);
    rehearsal.script = slurm::batch_script(job);
  }
  if (submission.command == "run") {
    rehearsal.price = price_of({draft.path, job.record}, jobs);
    estimate_needs(job, rehearsal);
  }
  return rehearsal;
}

Json as_json(const DryRun& rehearsal) {
  auto json = rehearsal.price.empty() ? Json::object() : Json::parse(rehearsal.price);
  if (const auto& estimate = rehearsal.estimate) {
    json["starts"] = estimate->starts;
    json["bytes_per_node"] = estimate->node_bytes;
    json["free_bytes"] = estimate->free_bytes;
  }
  if (!rehearsal.script.empty()) json["script"] = rehearsal.script;
  json["warnings"] = rehearsal.warnings;
  return json;
}

}  // namespace fieldcast::jobs
