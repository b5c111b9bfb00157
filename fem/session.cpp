#include "fem/session.hpp"

#include <cholmod.h>
#include <deal.II/base/config.h>
#include <slepcsys.h>

#include <nlohmann/json.hpp>

#include "fem/algebra/petsc.hpp"
#include "fem/mesh/gmsh_model.hpp"
#include "fem/revision.hpp"

namespace fieldcast::fem {

Session::Session(MPI_Comm comm) {
  PETSC_COMM_WORLD = comm;
  // Signals belong to the program, and a stray .petscrc must not change results unrecorded.
  check(PetscOptionsSetValue(nullptr, "-no_signal_handler", nullptr));
  check(PetscOptionsSetValue(nullptr, "-skip_petscrc", nullptr));
  check(SlepcInitializeNoArguments());
  check(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
}

Session::~Session() { SlepcFinalize(); }

Json solver_provenance() {
  const auto dotted = [](int a, int b, int c) { return fmt::format("{}.{}.{}", a, b, c); };
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> mpi{};
  int length = 0;
  MPI_Get_library_version(mpi.data(), &length);
  const std::string_view mpi_version(mpi.data());
  return {{"name", "fieldcast"},
          {"revision", FIELDCAST_SOLVER_REVISION},
          {"libraries",
           {{"deal.II", DEAL_II_PACKAGE_VERSION},
            {"PETSc", dotted(PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR)},
            {"SLEPc", dotted(SLEPC_VERSION_MAJOR, SLEPC_VERSION_MINOR, SLEPC_VERSION_SUBMINOR)},
            {"CHOLMOD", dotted(CHOLMOD_MAIN_VERSION, CHOLMOD_SUB_VERSION, CHOLMOD_SUBSUB_VERSION)},
            {"Gmsh", gmsh_version()},
            {"MPI", mpi_version.substr(0, mpi_version.find_first_of(",\n"))}}}};
}

}  // namespace fieldcast::fem
