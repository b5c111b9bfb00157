// The commands on jobs that exist.

#include <csignal>
#include <fstream>
#include <iostream>

#include "app/cli/command.hpp"
#include "app/cli/job_options.hpp"
#include "jobs/jobs.hpp"
#include "jobs/prune.hpp"
#include "jobs/runner.hpp"

namespace fieldcast::cli {
namespace {

class JobCommand : public Command {
 protected:
  [[nodiscard]] jobs::Jobs all_jobs() const { return jobs::Jobs(store_); }

  [[nodiscard]] Exit show(const jobs::Status& status) const {
    if (json_) {
      print_json(as_json(status));
      return Exit::done;
    }
    fmt::print("{}\n  job:       {} ({} {}, {}{})\n  submitted: {}\n", state_text(status),
               status.id, status.command, status.name, status.backend,
               status.slurm_id.empty() ? "" : " " + status.slurm_id,
               jobs::time_text(status.submitted));
    if (status.finished > 0) fmt::print("  finished:  {}\n", jobs::time_text(status.finished));
    if (status.starts > 1) fmt::print("  starts:    {}\n", status.starts);
    if (!status.folder.empty()) fmt::print("  folder:    {}\n", status.folder.string());
    fmt::print("  log:       {}\n", status.log.string());
    return Exit::done;
  }

  std::string id_;
};

class ShowStatus final : public JobCommand {
 public:
  Usage usage() override {
    return {"status", "Show a job's state, progress and time remaining",
            with_store_and_json({job_argument(id_)})};
  }
  Exit run() override { return show(all_jobs().status(id_)); }
};

class Cancel final : public JobCommand {
 public:
  Usage usage() override {
    return {"cancel", "Cancel a job", with_store_and_json({job_argument(id_)})};
  }
  Exit run() override { return show(all_jobs().cancel(id_)); }
};

class Collect final : public JobCommand {
 public:
  Usage usage() override {
    return {"collect", "Verify a finished job's artifact, and print its path",
            with_store_and_json({job_argument(id_),
                                 {"--wait", &wait_, "Wait until the job has ended"},
                                 {"--timeout", &timeout_, "Wait for at most this many seconds"}})};
  }

  Exit run() override {
    const auto jobs = all_jobs();
    if (wait_ || timeout_)
      jobs.wait(id_, timeout_.value_or(INFINITY),
                [last = std::string()](jobs::Status status) mutable {
                  if (status.progress) status.progress->seconds_remaining.reset();
                  if (const auto text = state_text(status); !status.ended() && text != last)
                    note(last = text);
                });
    const auto collected = jobs.collect(id_);
    if (json_ || collected.artifact.empty()) {
      auto result = as_json(collected);
      result["job"] = id_;
      print_json(result);
    } else {
      fmt::print("{}\n", collected.artifact.string());
    }
    return Exit::done;
  }

 private:
  bool wait_ = false;
  std::optional<double> timeout_;
};

class ListJobs final : public JobCommand {
 public:
  Usage usage() override {
    return {"jobs", "List the jobs in the store, oldest first",
            with_store_and_json({{"--active", &active_, "Only those that are queued or running"}})};
  }

  Exit run() override {
    auto all = Json::array();
    for (const auto& status : all_jobs().list(note)) {
      if (active_ && status.ended()) continue;
      if (json_)
        all.push_back(as_json(status));
      else
        fmt::print("{}  {}  {:5}  {:8}  {}  {}\n", status.id, jobs::time_text(status.submitted),
                   status.backend, status.command, status.name, state_text(status));
    }
    if (json_) print_json({{"jobs", all}});
    return Exit::done;
  }

 private:
  bool active_ = false;
};

class Logs final : public JobCommand {
 public:
  Usage usage() override {
    return {"logs",
            "Print a job's log",
            {job_argument(id_),
             {"--follow", &follow_, "Go on until the job has ended"},
             store_option(store_)}};
  }

  Exit run() override {
    std::ifstream log;
    all_jobs().wait(id_, follow_ ? INFINITY : 0, [&](const jobs::Status& status) {
      if (!log.is_open()) log.open(status.log);
      std::copy(std::istreambuf_iterator(log), {}, std::ostreambuf_iterator(std::cout));
      std::cout.flush();
    });
    return Exit::done;
  }

 private:
  bool follow_ = false;
};

class Prune final : public JobCommand {
 public:
  Usage usage() override {
    return {"prune", "Remove your old jobs from the store and, if asked, old versions of artifacts",
            with_store_and_json(
                {{"--older-than", &days_, "In days (default: 30)"},
                 {"--keep", &options_.keep, "Versions of each artifact to keep (default: all)"},
                 {"--dry-run", &options_.dry_run, "Only say what would go"}})};
  }

  Exit run() override {
    options_.days = days_.value_or(options_.days);
    const auto pruned = prune(all_jobs(), options_);
    if (json_) {
      print_json({{"jobs", pruned.jobs}, {"versions", pruned.versions}, {"bytes", pruned.bytes}});
      return Exit::done;
    }
    for (const auto& version : pruned.versions) fmt::print("{}\n", version);
    fmt::print("{} {} job(s) and {} version(s): {:.1f} MB.\n",
               options_.dry_run ? "Would remove" : "Removed", pruned.jobs.size(),
               pruned.versions.size(), static_cast<double>(pruned.bytes) / 1e6);
    return Exit::done;
  }

 private:
  jobs::PruneOptions options_;
  std::optional<double> days_;
};

class Execute final : public JobCommand {
 public:
  Usage usage() override {
    return {"execute",
            "Run a submitted job (called by the job's back end, not by users)",
            {job_argument(id_),
             {"--handover", &handover_, "Which sbatch call this is"},
             store_option(store_)}};
  }

  Exit run() override {
    static jobs::StopSignal stop;
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1})
      std::signal(signal, [](int number) {
        if (stop == 0 || stop == SIGUSR1) stop = number;
      });
    const jobs::Job job(all_jobs().store() / "jobs" / id_);
    run_job(job, handover_, stop);
    const auto outcome = job.outcome();
    return outcome && outcome->state == jobs::State::succeeded ? Exit::done : Exit::failed;
  }

 private:
  int handover_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_status() { return std::make_unique<ShowStatus>(); }
std::unique_ptr<Command> make_collect() { return std::make_unique<Collect>(); }
std::unique_ptr<Command> make_cancel() { return std::make_unique<Cancel>(); }
std::unique_ptr<Command> make_jobs() { return std::make_unique<ListJobs>(); }
std::unique_ptr<Command> make_logs() { return std::make_unique<Logs>(); }
std::unique_ptr<Command> make_prune() { return std::make_unique<Prune>(); }
std::unique_ptr<Command> make_execute() { return std::make_unique<Execute>(); }

}  // namespace fieldcast::cli
