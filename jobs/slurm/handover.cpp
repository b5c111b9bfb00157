#include "jobs/slurm/handover.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <sstream>
#include <thread>

#include "core/error.hpp"
#include "core/files.hpp"
#include "jobs/backend.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::jobs::slurm {
namespace {

std::string handover_note(int number) { return fmt::format("handover-{}", number); }

/// The log's path as --output takes it.
std::string output_pattern(const Job& job) {
  std::string pattern;
  for (const char letter : job.log().string()) {
    if (letter == '\\')
      throw Refusal{"SLURM cannot write a log under a path with a '\\'. Choose another store."};
    pattern.append(letter == '%' ? 2 : 1, letter);
  }
  return pattern;
}

void note_id(const Job& job, const Handover& handover) {
  job.set_note(handover_note(handover.number),
               fmt::format("{} {}{}", now(), handover.slurm_id,
                           handover.cluster.empty() ? "" : " " + handover.cluster));
}

}  // namespace

Handover latest_handover(const Job& job) {
  Handover latest;
  for (std::string line; !(line = job.note(handover_note(latest.number + 1))).empty();) {
    latest = {latest.number + 1};
    std::istringstream(line) >> latest.time >> latest.slurm_id >> latest.cluster;
  }
  return latest;
}

void confirm(const Job& job, const Handover& handover, const std::string& slurm_id) {
  if (handover.slurm_id != slurm_id) note_id(job, {handover.number, 0, slurm_id, handover.cluster});
}

Controller controller_of(const Job& job, const Handover& handover) {
  return {job.record.slurm_conf,
          handover.cluster.empty() ? stated_clusters(job.profile()) : handover.cluster};
}

std::string slurm_name(const Job& job, const Handover& handover) {
  return fmt::format("fieldcast-{}-{}", job.id(), handover.number);
}

std::string hand_over(const Job& job, const Handover& last) {
  const Handover next{last.number + 1, now()};
  const auto& conf = job.record.slurm_conf;
  const auto script = job.folder() / "job.sbatch";
  // A time from now means the same in every time zone.
  const double delay = std::ceil(std::max(0.0, job.record.work.not_before - now()));
  std::vector<std::string> command{"sbatch", "--parsable", "--job-name=" + slurm_name(job, next),
                                   "--chdir=" + job.folder().string(),
                                   "--output=" + output_pattern(job)};
  if (delay > 0) command.push_back(fmt::format("--begin=now+{:.0f}", delay));
  command.insert(command.end(), {script.string(), std::to_string(next.number)});

  write_file(script, batch_script(job));
  if (!write_new_file(job.folder() / handover_note(next.number), fmt::format("{}\n", next.time)))
    return "being handed to SLURM";
  const auto answer = ask({conf}, command);
  if (answer.kind == CommandReply::Kind::refused) throw Refusal{answer.complaint};
  // A site's filters may print lines of their own first.
  const auto lines = split(answer.output, '\n');
  const auto id = lines.empty() ? 0 : std::atoll(lines.back().c_str());
  if (!answer.ok() || id == 0)
    return fmt::format("SLURM has not confirmed it ({}); `status` looks again", answer.complaint);
  const auto parts = split(lines.back(), ';');
  note_id(job, {next.number, 0, std::to_string(id), parts.size() > 1 ? parts[1] : ""});
  if (job.note("cluster").empty()) job.set_note("cluster", cluster_name(conf));
  return "handed to SLURM";
}

void test_handover(const Job& job) {
  static_cast<void>(output_pattern(job));
  const Descriptor script(memfd_create("script", MFD_CLOEXEC));
  static_cast<void>(script.write(batch_script(job)));
  const auto answer =
      ask({job.record.slurm_conf},
          {"sbatch", "--test-only", fmt::format("/proc/{}/fd/{}", getpid(), script.get())});
  if (answer.kind == CommandReply::Kind::refused) throw Refusal{answer.complaint};
  if (!answer.ok()) throw WorkError("SLURM is not answering: {}", answer.complaint);
}

void requeue(const Job& job, const Handover& handover, Restart restart,
             const std::function<bool()>& is_taken_over) {
  // The end of the allocation bounds the wait.
  const auto insist = [&](const std::vector<std::string>& command) -> std::optional<CommandReply> {
    while (!is_taken_over()) {
      auto answer = ask(controller_of(job, handover), command);
      if (answer.kind != CommandReply::Kind::silent) return answer;
      std::this_thread::sleep_for(std::chrono::duration<double>(job.profile().poll_seconds));
    }
    return std::nullopt;
  };
  // A cancelled job gets the same signal as a preempted one, so only the controller can tell.
  const auto answer = insist({"squeue", "--noheader", "--states=all", "--jobs=" + handover.slurm_id,
                              "--Format=State:40,PreemptTime:40,Reason:40"});
  if (!answer) return;
  std::string state, preempted, reason;
  // With --clusters, a line that names the cluster comes first.
  if (const auto lines = split(answer->output, '\n'); !lines.empty())
    std::istringstream(lines.back()) >> state >> preempted >> reason;
  if (reason == "TimeLimit" && !restart.resumes) {
    job.end({.reason = "it reached the wall limit, and only a campaign can resume. Raise the "
                       "profile's time."});
    return;
  }
  if (state != "RUNNING" && reason != "TimeLimit" && !preempted.starts_with('2')) {
    job.set_note(phase_note, phase_ended_by_slurm);
    return;
  }
  if (!restart.is_after_failure) {
    // Some sites forbid requeuing.
    const auto requeued = insist({"scontrol", "requeue", handover.slurm_id});
    if (!requeued || requeued->ok()) return;
  }
  hand_over(job, handover);
}

}  // namespace fieldcast::jobs::slurm
