#include "campaign/mpi_environment.hpp"

#include <algorithm>
#include <array>

namespace fieldcast::campaign {

const Environment& mpiexec_settings() {
  static const Environment settings{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
                                    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                                    {"PRTE_MCA_hwloc_default_binding_policy", "none"}};
  return settings;
}

const Environment& one_machine_settings() {
  static const Environment settings{{"OMPI_MCA_pml", "ob1"},
                                    {"OMPI_MCA_btl", "self,vader"},
                                    {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
                                    {"OMPI_MCA_smsc", "^cma,knem,xpmem"},
                                    {"OMPI_MCA_osc", "^ucx"},
                                    {"HWLOC_PLUGINS_PATH", "/nonexistent"}};
  return settings;
}

Environment outside_mpi_job(Environment environment) {
  std::erase_if(environment, [](const auto& variable) {
    return !mpiexec_settings().contains(variable.first) &&
           std::ranges::any_of(
               std::array{"OMPI_", "PRTE_", "PMIX_", "PMI_", "SLURM_STEP", "SLURM_PMIX",
                          "SLURM_CPU_BIND", "SLURM_MPI_TYPE"},
               [&](const char* prefix) { return variable.first.starts_with(prefix); });
  });
  return environment;
}

}  // namespace fieldcast::campaign
