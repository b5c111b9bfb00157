// Tries, in miniature, each thing that a campaign needs of this machine or cluster.

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <cmath>
#include <deque>
#include <fstream>

#include "app/cli/command.hpp"
#include "app/cli/job_options.hpp"
#include "app/pipeline/worker_pool.hpp"
#include "core/files.hpp"
#include "core/lease.hpp"
#include "core/version.hpp"
#include "jobs/dry_run.hpp"
#include "jobs/intake.hpp"
#include "jobs/slurm/client.hpp"
#include "jobs/slurm/script.hpp"

namespace fieldcast::cli {
namespace {

/// A cube with one face at 0 C and the opposite one at 100 C.
std::filesystem::path write_trial_study(const std::filesystem::path& folder) {
  write_file(folder / "cube.geo", "SetFactory(\"OpenCASCADE\");\nBox(1) = {0, 0, 0, 1, 1, 1};\n");
  write_file(folder / "doctor.toml", R"([model]
type = "heat"
geometry = "cube.geo"
mesh_size = 0.3
materials = [{ conductivity = 1 }]
boundaries = [{ where = "x < 1e-6", temperature = 0 }, { where = "x > 0.999", temperature = 100 }]

[outputs]
quarter = { quantity = "temperature", at = [0.25, 0.5, 0.5] }
)");
  return folder / "doctor.toml";
}

void check_trial_answer(double temperature) {
  if (!(std::abs(temperature - 25) < 1e-3))
    throw WorkError("a solve gave {} where 25 is exact. Check the BLAS library.", temperature);
}

/// Journals, leases and the store rest on hard links, renaming, and files' times.
std::string check_shared_folder(const std::filesystem::path& folder) {
  const jobs::DraftFolder draft(folder);
  const auto file = draft.path / "trial";
  write_file(file, "first");
  if (write_new_file(file, "second") || !write_new_file(draft.path / "other", "second"))
    throw WorkError("{} does not support exclusive file creation. Choose another file system.",
                    folder.string());
  struct stat facts {};
  stat(file.c_str(), &facts);
  const double skew = std::abs(static_cast<double>(facts.st_mtime) - jobs::now());
  if (skew > Lease::term_seconds / 2.0)
    throw WorkError("the clock of {} is {:.0f} s off this machine's. Have them synchronised.",
                    folder.string(), skew);
  return fmt::format("{} can be written, and has {:.0f} GB free", folder.string(),
                     static_cast<double>(space(folder).available) / 1e9);
}

std::string check_solver(const std::filesystem::path& study) {
  app::WorkerPool model(app::Plan(study), {.together = true}, note);
  check_trial_answer(model.solve({}).outputs.at(0));
  std::string detail = "a solve on this machine gave the exact answer";
  const auto has = model.provenance().at("solver").at("petsc_has");
  if (has.at("hypre") == false)
    detail += "; PETSc lacks hypre, so large heat models use its own multigrid";
  if (has.at("CHOLMOD") == false)
    detail += "; PETSc lacks CHOLMOD, so heat models are factorised by MUMPS";
  return detail;
}

/// Two ranks, on two nodes if the profile has them, for a few minutes.
jobs::Submission trial_job(jobs::Submission work) {
  const int nodes = std::min(work.profile.nodes, 2);
  work.profile = jobs::slurm::submitter_profile(work.profile);
  work.profile.nodes = nodes;
  work.profile.ranks_per_node = 2 / nodes;
  work.profile.restarts = 0;
  work.workers = 2;
  return work;
}

/// The end of a failed job's log says more than its status, unless it never got to write one.
std::string cause_of_failure(const jobs::Status& status) {
  constexpr std::size_t most = 10;
  std::deque<std::string> lines;
  std::ifstream log(status.log);
  for (std::string line; std::getline(log, line);) {
    lines.push_back(line);
    if (lines.size() > most) lines.pop_front();
  }
  if (lines.empty())
    return status.reason + " It left no log, so check that the nodes see the store.";
  return fmt::format("{} ends:\n    {}", status.log.string(), fmt::join(lines, "\n    "));
}

class Doctor final : public Command {
 public:
  Usage usage() override {
    return {"doctor",
            "Check the installation on this machine or cluster, and run a test job",
            {{"--backend", &backend_, "As for submit"},
             {"--profile", &profile_, "As for submit"},
             store_option(store_),
             {"--timeout", &timeout_, "Seconds to wait for the job (default: 600)"},
             {"--dry-run", &dry_run_, "Submit no job"},
             json_option(json_)}};
  }

  Exit run() override {
    if (timeout_ < 0) throw InputError({.key = "--timeout"}, "is negative. Give it in seconds.");
    const jobs::Jobs jobs(store_);
    const jobs::DraftFolder draft(std::filesystem::temp_directory_path());
    jobs::Submission work{.study = write_trial_study(draft.path), .command = "solve"};
    const auto& profile = work.profile;

    check("program", [&] {
      return fmt::format("{} is version {}, for {} processors", jobs.program().string(), version(),
                         FIELDCAST_ARCH);
    });
    check("profile", [&] {
      work.profile = jobs::read_profile(profile_, jobs.store(), backend_);
      if (!profile.on_slurm()) return std::string("jobs run on this machine");
      return fmt::format("jobs run on SLURM, with {} rank(s) on {} node(s)", profile.ranks(),
                         profile.nodes);
    });
    check("store", [&] { return check_shared_folder(jobs.store()); });
    if (!profile.scratch.empty())
      check("scratch", [&] { return check_shared_folder(profile.scratch); });
    check("solver", [&] { return check_solver(work.study); });
    if (profile.on_slurm())
      check("slurm", [&] {
        static_cast<void>(jobs::dry_run(jobs, work));
        const auto stated = jobs::slurm::stated_clusters(profile);
        return fmt::format(
            "the cluster '{}' would take a job of this profile",
            stated.empty() ? jobs::slurm::cluster_name(jobs::slurm::current_conf()) : stated);
      });
    if (all_passed_ && !dry_run_) check("job", [&] { return check_job(jobs, trial_job(work)); });

    if (json_) print_json({{"ok", all_passed_}, {"checks", checks_}});
    return all_passed_ ? Exit::done : Exit::failed;
  }

 private:
  /// `attempt` says what it found, or throws.
  void check(const char* name, const std::function<std::string()>& attempt) {
    bool passed = false;
    std::string detail;
    try {
      detail = attempt();
      passed = true;
    } catch (const std::runtime_error& error) {
      detail = error.what();
    }
    all_passed_ = all_passed_ && passed;
    checks_[name] = {{"ok", passed}, {"detail", detail}};
    if (json_) return;
    fmt::print("{:7}{:9}{}\n", passed ? "ok" : "FAILED", name, detail);
    std::fflush(stdout);
  }

  [[nodiscard]] std::string check_job(const jobs::Jobs& jobs, jobs::Submission work) const {
    // The job writes its field where run folders lie, which shows that its node sees them.
    const auto& scratch = work.profile.scratch;
    const jobs::DraftFolder shared(scratch.empty() ? jobs.store() : scratch);
    const auto field = shared.path / "field.vtu";
    work.arguments = {"--vtu", field};

    const auto id = jobs.submit(work).id;
    note(fmt::format("Waiting up to {} s for job {}.", timeout_, id));
    const auto status = jobs.wait(id, timeout_);
    if (!status.ended()) {
      jobs.cancel(id);
      throw WorkError("job {} was cancelled after {} s ({}). Raise --timeout if the queue is long.",
                      id, timeout_, state_text(status));
    }
    if (status.state != jobs::State::succeeded)
      throw WorkError(
          "job {} failed. Check the profile's modules and launcher, and that the nodes see this "
          "program. {}",
          id, cause_of_failure(status));
    check_trial_answer(Json::parse(jobs.collect(id).result).at("outputs").at("quarter"));
    return fmt::format("2 ranks on {} node(s) gave the exact answer",
                       work.profile.on_slurm() ? work.profile.nodes : 1);
  }

  std::string backend_;
  std::filesystem::path profile_;
  int timeout_ = 600;
  bool dry_run_ = false;

  bool all_passed_ = true;
  Json checks_ = Json::object();
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<Doctor>(); }

}  // namespace fieldcast::cli
