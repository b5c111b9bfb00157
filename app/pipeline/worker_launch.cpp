#include "app/pipeline/worker_launch.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/error.hpp"
#include "runtime/parallel.hpp"

namespace fieldcast::app {
namespace {

/// Whatever the user has set stays as it is, except that each rank gets one BLAS thread.
Environment worker_environment(int ranks) {
  auto environment = current_environment();
  environment["OPENBLAS_NUM_THREADS"] = "1";
  environment.insert({{"OMP_NUM_THREADS", "1"},
                      {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1"},  // Huge pages for large arrays.
                      {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                      {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                      {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                      {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                      {"OMPI_MCA_odls_base_sigkill_timeout", "0"},
                      {"OMPI_MCA_orte_execute_quiet", "1"}});
  const bool in_allocation = environment.contains("SLURM_JOB_ID") ||
                             environment.contains("PBS_JOBID") || environment.contains("LSB_JOBID");
  if (ranks == 1) {
    // Open MPI refuses to start by itself where it takes the process for a task of srun.
    std::erase_if(environment, [](const auto& entry) { return entry.first == "SLURM_STEP_ID"; });
    environment.insert({{"OMPI_MCA_ess_singleton_isolated", "1"}, {"OMPI_MCA_btl", "self"}});
  }
  // On one machine, the search for network cards and accelerators is most of MPI's start-up time.
  if (ranks == 1 || !in_allocation)
    environment.insert({{"OMPI_MCA_pml", "ob1"},
                        {"OMPI_MCA_btl", "self,vader"},
                        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                        {"HWLOC_PLUGINS_PATH", "/nonexistent"}});
  if (ranks > available_cores() && !in_allocation)
    environment.emplace("OMPI_MCA_mpi_yield_when_idle", "1");
  return environment;
}

}  // namespace

int available_cores() {
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    return static_cast<int>(std::min<double>(std::ceil(quota / period), thread_count(0)));
  return thread_count(0);
}

void check_ranks(int count) {
  constexpr int most = 100'000;
  if (count < 1 || count > most)
    throw InputError({.key = "--ranks"}, "is {}. Give a number from 1 to {}.", count, most);
}

Launch worker_launch(Ranks ranks) {
  check_ranks(ranks.count);
  const auto worker =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("fieldcast-worker");
  if (!exists(worker))
    throw WorkError("{} is missing. Build it, and keep it beside fieldcast.", worker.string());

  Launch launch{{worker, "alone"}, worker_environment(ranks.count)};
  if (ranks.count > 1)
    launch.command = {FIELDCAST_MPIEXEC, "-n", std::to_string(ranks.count), worker,
                      ranks.together ? "together" : "apart"};
  return launch;
}

}  // namespace fieldcast::app
