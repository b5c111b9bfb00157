#include "jobs/runner.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <memory>
#include <thread>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/lease.hpp"
#include "core/stopwatch.hpp"
#include "jobs/backend.hpp"
#include "jobs/slurm/handover.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

/// Names the SLURM allocation that was last given the job. An earlier one yields to it.
constexpr const char* allocation_note = "allocation";
constexpr int resumable_status = 75;
constexpr double seconds_to_checkpoint = 25;  // SLURM allows 30 by default.

std::unique_ptr<Lease> try_lease(const fs::path& folder) {
  try {
    return Lease::holder(folder).empty() ? std::make_unique<Lease>(folder) : nullptr;
  } catch (const WorkError&) {
    return nullptr;
  }
}

std::unique_ptr<Lease> try_local_slot(const Job& job) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  for (int slot = 0; slot < job.profile().at_once; ++slot)
    if (auto lease = try_lease(job.folder().parent_path() /
                               fmt::format(".slot-{}-{}-{}", host.data(), getuid(), slot)))
      return lease;
  return nullptr;
}

/// The error that the command printed, from `offset` on in the log.
std::string last_error(const Job& job, std::uintmax_t offset, const ExitStatus& ending) {
  constexpr std::string_view mark = "error: ";
  std::ifstream log(job.log());
  log.seekg(static_cast<std::streamoff>(offset));
  auto error = fmt::format("`{}` {}. See the log.", job.record.work.command, ending.describe());
  for (std::string line; std::getline(log, line);)
    if (line.starts_with(mark)) error = line.substr(mark.size(), 2000);
  return error;
}

JobOutcome success(const Job& job) {
  JobOutcome outcome{State::succeeded};
  if (const auto artifact = job.artifact_in_result(); !artifact.empty()) {
    outcome.artifact = artifact.lexically_proximate(job.store());
    outcome.sha256 = digest(read_file(artifact));
  }
  return outcome;
}

class Runner {
 public:
  Runner(const Job& job, int handover, const StopSignal& stop)
      : job_(job), number_(handover), stop_(stop) {}

  void run() {
    if (!take_charge()) return;
    try {
      work();
    } catch (const Refusal& refusal) {
      job_.end({.reason = refusal.reason});
    } catch (const std::exception& error) {
      lease_->check();  // If another runner has taken over, the outcome is that one's to give.
      job_.end({.reason = error.what()});
    }
  }

 private:
  bool take_charge() {
    if (number_ == 0) {
      lease_ = try_lease(job_.runner());
      fs::remove(job_.folder() / launched_note);
      return lease_ != nullptr;
    }
    const char* slurm_id = std::getenv("SLURM_JOB_ID");
    if (slurm_id == nullptr) throw InputError({}, "this is for SLURM to run. Use `submit`.");
    if (slurm::latest_handover(job_).number != number_) return false;
    // A node that is cut off from SLURM may still reach the files, and would hold the lease for
    // ever. That of a dead node takes a while to lapse.
    allocation_ = fmt::format("{} {}", slurm_id, now());
    job_.set_note(allocation_note, allocation_);
    wait_until("", [&] { return is_taken_over() || (lease_ = try_lease(job_.runner())); });
    if (!lease_) return false;
    slurm::confirm(job_, slurm::latest_handover(job_), slurm_id);
    handover_ = slurm::latest_handover(job_);
    return true;
  }

  [[nodiscard]] bool is_taken_over() const {
    if (number_ == 0) return false;
    const auto latest = job_.note(allocation_note);  // A file system may fail to give it.
    return (!latest.empty() && latest != allocation_) ||
           slurm::latest_handover(job_).number > number_;
  }

  void work() {
    if (wait_for_turn())
      while (start_once() && number_ == 0 && stop_ == 0) continue;
    if (job_.has_ended() || is_taken_over()) return;
    job_.set_note(phase_note, "interrupted, and to be started again");
    if (number_ > 0)
      slurm::requeue(job_, handover_, {can_resume(), is_forgiven_},
                     [&] { return is_taken_over(); });
  }

  /// False if the job was cancelled or told to stop first.
  bool wait_until(const std::string& reason, const std::function<bool()>& ready) {
    for (const Stopwatch waited; !job_.has_ended() && stop_ == 0 && exists(job_.folder());) {
      if (ready()) return true;
      if (!reason.empty()) job_.set_note(phase_note, reason);
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::clamp(waited.seconds() / 10, 0.05, 2.0)));
    }
    return false;
  }

  bool wait_for_turn() {
    const auto& work = job_.record.work;
    const auto folder = job_.run_folder();
    const auto folder_is_free = [&] {
      if (!turn_ && !job_.record.owns_folder) turn_ = try_lease(folder / ".turn");
      return (turn_ || job_.record.owns_folder) && Lease::holder(folder).empty();
    };
    return wait_until("waiting until " + time_text(work.not_before),
                      [&] { return now() >= static_cast<double>(work.not_before); }) &&
           (folder.empty() ||
            wait_until("waiting for its run folder, which another run holds", folder_is_free)) &&
           (number_ > 0 || work.study.empty() ||
            wait_until(
                fmt::format("waiting for one of the {} local jobs that run", work.profile.at_once),
                [&] { return (slot_ = try_local_slot(job_)) != nullptr; }));
  }

  /// Runs the command. True if it was interrupted, and may be started again.
  bool start_once() {
    const int start = job_.starts() + 1;
    if (start > job_.profile().restarts + 1) {
      job_.end({.reason = out_of_restarts(job_)});
      return false;
    }
    job_.set_note("starts", std::to_string(start));
    job_.set_note(phase_note, phase_running);

    auto launch = work_launch(job_);
    const Descriptor result(
        open(job_.result().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    launch.output = result.get();
    launch.errors = STDERR_FILENO;  // The back end has made that the log.
    const auto offset = file_size(job_.log());
    static_cast<void>(
        Descriptor(dup(STDERR_FILENO))
            .write(fmt::format("--- {}, start {}: {}\n", time_text(static_cast<Time>(now())), start,
                               fmt::join(launch.command, " "))));
    const auto ending = supervise(launch);
    fsync(result.get());
    lease_->check();

    if (ending.ok())
      job_.end(success(job_));
    else if (is_taken_over())
      return false;
    else if (!stopped_ && !ending.killed() && ending.status != resumable_status &&
             !may_be_a_node(ending))
      job_.end({.reason = last_error(job_, offset, ending)});
    else if (start > job_.profile().restarts)
      job_.end({.reason = out_of_restarts(job_)});
    return !job_.has_ended();
  }

  ExitStatus supervise(const Launch& launch) {
    Child child(launch);
    const double pause = number_ == 0 ? 0.1 : 1;  // A cluster's file system is shared.
    while (!job_.has_ended() && !must_stop() && !is_taken_over() && exists(job_.folder())) {
      if (const auto ending = child.wait(pause)) return *ending;
      lease_->check();
    }
    stopped_ = true;
    child.signal(SIGTERM);
    return child.wait(job_.has_ended() ? 3 : seconds_to_checkpoint)
        .value_or(ExitStatus{.signal = SIGKILL});
  }

  /// SLURM's warning may never come, so the time is watched too. A command that cannot resume is
  /// better left to use all that it has.
  [[nodiscard]] bool must_stop() const {
    const auto& profile = job_.profile();
    const bool late =
        number_ > 0 && clock_.seconds() > 60.0 * profile.minutes - slurm::warning_seconds(profile);
    return (stop_ != 0 && stop_ != SIGUSR1) || ((stop_ == SIGUSR1 || late) && can_resume());
  }

  /// A campaign reports its progress. A run that has long gone without would begin afresh.
  [[nodiscard]] bool can_resume() const {
    return !job_.run_folder().empty() &&
           (job_.progress() || clock_.seconds() < 20.0 * job_.profile().minutes);
  }

  /// MPI may report a lost node as a plain failure before SLURM has noticed. So a failure is
  /// forgiven, unless it is the second with no progress in between.
  [[nodiscard]] bool may_be_a_node(const ExitStatus& ending) {
    const auto done = fmt::format("with {} done", job_.progress().value_or(JobProgress()).done);
    if (number_ == 0 || job_.profile().nodes == 1 || ending.status == 2 ||
        file_size(job_.result()) > 0 || job_.note("forgiven") == done)
      return false;
    job_.set_note("forgiven", done);
    return is_forgiven_ = true;
  }

  const Job& job_;
  int number_;
  const StopSignal& stop_;
  slurm::Handover handover_;
  std::string allocation_;
  Stopwatch clock_;
  bool stopped_ = false;
  bool is_forgiven_ = false;
  std::unique_ptr<Lease> lease_;
  std::unique_ptr<Lease> turn_;
  std::unique_ptr<Lease> slot_;
};

}  // namespace

void run_job(const Job& job, int handover, const StopSignal& stop) {
  if (!job.is_own()) throw InputError({}, "job {} is another user's to run.", job.id());
  Runner(job, handover, stop).run();
}

}  // namespace fieldcast::jobs
