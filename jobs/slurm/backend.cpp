// The SLURM back end: what the controller's word on a job means, when the job itself is quiet.

#include "jobs/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jobs/slurm/client.hpp"
#include "jobs/slurm/handover.hpp"

namespace fieldcast::jobs {
namespace slurm {
namespace {

std::string hand_over_again(const Job& job, const Handover& last) {
  if (last.number <= job.profile().restarts || last.slurm_id.empty()) return hand_over(job, last);
  job.end({.reason = out_of_restarts(job)});
  return "";
}

/// Acts on a state of a job that has left no outcome.
std::string act_on(const Job& job, const Handover& handover, const QueueEntry& listed) {
  const auto& state = listed.state;
  if (state == "PENDING")
    return fmt::format("pending in SLURM{}{}", listed.reason == "None" ? "" : ": " + listed.reason,
                       listed.start.starts_with('2') ? ", expected to start " + listed.start : "");
  const bool exited = state == "FAILED" || state == "COMPLETED";
  if (state == "TIMEOUT" || state == "NODE_FAIL" || state == "PREEMPTED" || state == "BOOT_FAIL" ||
      (exited && job.starts() > 0))
    return hand_over_again(job, handover);

  if (state == "CANCELLED")
    job.end({State::cancelled, "it was cancelled in SLURM."});
  else if (state == "OUT_OF_MEMORY")
    job.end(
        {.reason = "it ran out of memory. Raise the profile's memory, or lower ranks_per_node."});
  else if (exited || state == "DEADLINE")
    job.end({.reason = fmt::format("its batch script ended as {} before fieldcast started. See the "
                                   "log, and check that the nodes can reach the store and {}.",
                                   state, job.record.program.string())});
  return fmt::format("SLURM has it as {}", state);
}

/// One listing without the job proves nothing: a controller that has just recovered may still have
/// the request to read, and NFS may hide the outcome for a while.
bool stays_missing(const Job& job, const Handover& handover, const QueueListing& queue) {
  const auto note = fmt::format("missing-{}", handover.number);
  const double first = std::atof(job.note(note).c_str());
  const double patience = 3 * job.profile().poll_seconds;
  if (first < handover.time) job.set_note(note, fmt::format("{}", queue.asked));
  return first >= handover.time && queue.asked - first >= patience;
}

std::string act_on_absence(const Job& job, const Handover& handover) {
  if (handover.slurm_id.empty()) return hand_over_again(job, handover);
  const auto controller = controller_of(job, handover);
  // Clusters may share a file system.
  if (const auto cluster = job.note("cluster");
      controller.clusters.empty() && !cluster.empty() && cluster != cluster_name(controller.conf))
    return fmt::format("only the cluster '{}' can tell how it stands", cluster);

  QueueEntry listed{handover.slurm_id, slurm_name(job, handover)};
  const auto recorded = recorded_state(controller, listed);
  if (!recorded) return "SLURM does not list it, and its accounting is not answering";
  listed.state = *recorded;
  if (!listed.state.empty() && listed.state != "PENDING" && listed.state != "RUNNING")
    return act_on(job, handover, listed);
  const auto phase = job.note(phase_note);
  // A runner that could not even note its end went down with its node.
  if (phase == phase_running) return hand_over_again(job, handover);
  if (phase == phase_ended_by_slurm)
    job.end({State::cancelled, "it was cancelled in SLURM."});
  else
    job.end({.reason = "SLURM has forgotten it, and it left no outcome. It was cancelled while "
                       "pending, or could not start. Submit it again."});
  return "";
}

class SlurmBackend final : public Backend {
 public:
  std::string start(const Job& job) const override { return hand_over(job, {}); }

  std::string tend(const Job& job) const override {
    const auto handover = latest_handover(job);
    if (handover.number == 0) return start(job);
    const auto queue = read_queue(controller_of(job, handover), job.folder().parent_path(),
                                  job.profile().poll_seconds, handover.time);
    if (!queue.complaint.empty()) return "SLURM is not answering: " + queue.complaint;

    const auto name = slurm_name(job, handover);
    const auto listed = std::ranges::find_if(queue.jobs, [&](const QueueEntry& each) {
      return each.name == name && (handover.slurm_id.empty() || each.id == handover.slurm_id);
    });
    if (listed == queue.jobs.end())
      return stays_missing(job, handover, queue) ? act_on_absence(job, handover)
                                                 : "SLURM does not list it; `status` looks again";
    std::filesystem::remove(job.folder() / fmt::format("missing-{}", handover.number));
    confirm(job, handover, listed->id);
    return act_on(job, handover, *listed);
  }

  bool withdraw(const Job& job) const override {
    const auto handover = latest_handover(job);
    return handover.number == 0 ||
           ask(controller_of(job, handover), {"scancel", "--name=" + slurm_name(job, handover)})
                   .kind != CommandReply::Kind::silent;
  }
};

}  // namespace
}  // namespace slurm

const Backend& slurm_backend() {
  static const slurm::SlurmBackend backend;
  return backend;
}

}  // namespace fieldcast::jobs
