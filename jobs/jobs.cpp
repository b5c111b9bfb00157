#include "jobs/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/lease.hpp"
#include "core/stopwatch.hpp"
#include "core/study.hpp"
#include "jobs/backend.hpp"
#include "jobs/intake.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/slurm/handover.hpp"
#include "runtime/artifact.hpp"
#include "runtime/store.hpp"

namespace fieldcast::jobs {
namespace {

namespace fs = std::filesystem;

const Backend& backend_of(const Job& job) {
  return job.profile().on_slurm() ? slurm_backend() : local_backend();
}

Status describe(const Job& job) {
  const auto& record = job.record;
  Status status{.id = job.id(),
                .name = record.name,
                .command = record.work.command,
                .backend = job.profile().backend,
                .key = record.work.key,
                .own = job.is_own(),
                .starts = job.starts(),
                .submitted = static_cast<Time>(record.submitted),
                .not_before = record.work.not_before,
                .folder = job.run_folder(),
                .log = job.log()};
  if (job.profile().on_slurm()) status.slurm_id = slurm::latest_handover(job).slurm_id;
  if (const auto outcome = job.outcome()) {
    status.state = outcome->state;
    status.reason = outcome->reason;
    status.finished = outcome->finished;
  }
  if (!status.ended() || record.owns_folder) status.progress = job.progress();
  if (status.ended() && status.progress) status.progress->seconds_remaining.reset();
  return status;
}

/// A live runner records the job's state, so the back end is not queried.
Status examine(const Job& job) {
  if (job.has_ended()) return describe(job);
  const bool lives = !Lease::holder(job.runner()).empty();
  auto reason = job.note(phase_note);
  try {
    if (!lives && job.is_own() && !job.has_ended()) reason = backend_of(job).tend(job);
  } catch (const Refusal& refusal) {
    job.end({.reason = refusal.reason});
  }
  auto status = describe(job);
  if (status.ended()) return status;
  if (reason != phase_running)
    status.reason = reason.empty() ? "starting" : reason;
  else if (lives)
    status.state = State::running;
  else
    status.reason = "interrupted";
  return status;
}

/// Two studies may share a file's name. One that has since been moved or spoilt counts as the same.
bool is_another_study(const Submission& submission, const Job& first) {
  if (submission.study.empty() || submission.command == "simulate") return false;
  try {
    return Study(submission.study).name != first.record.name;
  } catch (const InputError&) {
    return false;
  }
}

Job open_job(const fs::path& store, const std::string& id) {
  if (!is_id(id) || !exists(store / "jobs" / id))
    throw InputError({store.string()},
                     "holds no job '{}'. `fieldcast jobs` lists those that it does.", id);
  return Job(store / "jobs" / id);
}

}  // namespace

Jobs::Jobs(const fs::path& store, fs::path program)
    : store_(Store(store).folder()), program_(std::move(program)) {
  if (!store_.has_filename()) store_ = store_.parent_path();
}

fs::path Jobs::program() const {
  if (!program_.empty()) return absolute(program_);
  auto folders = slurm::split(current_environment()["PATH"], ':');
  folders.insert(folders.begin(), fs::read_symlink("/proc/self/exe").parent_path());
  for (const fs::path folder : folders)
    if (names_a_file(folder / "fieldcast")) return absolute(folder / "fieldcast");
  throw InputError({}, "jobs need the program `fieldcast`. Put it on the PATH.");
}

Status Jobs::submit(const Submission& submission, const StudyCheck& check) const {
  auto job = new_job(*this, submission);
  if (exists(job.folder()) || !put_on_record(job, check)) {
    const Job first(job.folder());
    if (first.record.request_digest != job.record.request_digest ||
        first.record.work.key != submission.key || is_another_study(submission, first))
      throw InputError(
          {.key = "key"},
          "'{}' stands for job {}, which has another study, command or numbers. Choose a new key.",
          submission.key, job.id());
    return examine(first);
  }
  try {
    const auto reason = backend_of(job).start(job);
    auto status = describe(job);
    if (!status.ended()) status.reason = reason;
    return status;
  } catch (const Refusal& refusal) {
    const DraftFolder bin(job.folder().parent_path());  // This frees the key.
    rename(job.folder(), bin.path);
    throw InputError({}, "the job was refused: {}", refusal.reason);
  }
}

Status Jobs::status(const std::string& id) const { return examine(open_job(store_, id)); }

std::optional<Status> Jobs::find(const std::string& key) const {
  if (!exists(store_ / "jobs" / id_of(key))) return std::nullopt;
  return status(id_of(key));
}

std::vector<Status> Jobs::list(const Notify& notify) const {
  if (!exists(store_ / "jobs")) return {};
  std::multimap<double, Status> by_time;
  for (const auto& entry : fs::directory_iterator(store_ / "jobs")) {
    if (!is_id(entry.path().filename())) continue;
    try {
      const Job job(entry.path());
      by_time.emplace(job.record.submitted, examine(job));
    } catch (const std::runtime_error& error) {
      if (notify) notify(fmt::format("warning: {}", error.what()));
    }
  }
  std::vector<Status> all;
  all.reserve(by_time.size());
  for (auto& entry : by_time) all.push_back(std::move(entry.second));
  return all;
}

Status Jobs::wait(const std::string& id, double seconds,
                  const std::function<void(const Status&)>& watch) const {
  const auto job = open_job(store_, id);
  for (const Stopwatch clock;;) {
    auto status = examine(job);
    if (watch) watch(status);
    if (status.ended() || clock.seconds() >= seconds) return status;
    std::this_thread::sleep_for(std::chrono::duration<double>(
        std::min(std::clamp(clock.seconds() / 20, 0.02, 5.0), seconds - clock.seconds())));
  }
}

Collected Jobs::collect(const std::string& id) const {
  const auto job = open_job(store_, id);
  const auto status = examine(job);
  if (!status.ended())
    throw WorkError("job {} is still {}. Ask again later, or wait for it with --wait.", id,
                    to_string(status.state));
  if (status.state != State::succeeded)
    throw WorkError("job {} {}: {}", id, status.state == State::failed ? "failed" : "was cancelled",
                    status.reason);
  const auto outcome = job.outcome().value();
  Collected collected{.sha256 = outcome.sha256, .result = read_file(job.result())};
  if (outcome.artifact.empty()) return collected;
  collected.artifact = (store_ / outcome.artifact).lexically_normal();
  if (!exists(collected.artifact) || digest(read_file(collected.artifact)) != outcome.sha256)
    throw WorkError(
        "{} is gone or damaged: it is not the file that job {} published. Submit the study again.",
        collected.artifact.string(), id);
  static_cast<void>(load_artifact(collected.artifact));
  return collected;
}

Status Jobs::cancel(const std::string& id) const {
  const auto job = open_job(store_, id);
  const auto outcome = job.outcome();
  if (outcome && (outcome->state != State::cancelled || !job.is_own())) return describe(job);
  if (!job.is_own()) throw InputError({}, "job {} is another user's, who alone can cancel it.", id);
  job.end({State::cancelled, "by request."});
  const bool is_withdrawn = backend_of(job).withdraw(job);
  // So that the run folder is free on return.
  for (const Stopwatch clock; clock.seconds() < 10 && !Lease::holder(job.runner()).empty();)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  auto status = describe(job);
  if (!is_withdrawn)
    status.reason +=
        " SLURM did not answer, so it stays in the queue, but will do no work. Cancel it again to "
        "take it out.";
  return status;
}

}  // namespace fieldcast::jobs
