#include "fem/session.hpp"

#include <cholmod.h>
#include <deal.II/base/config.h>
#include <slepcsys.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "fem/algebra/petsc.hpp"
#include "fem/mesh/gmsh_model.hpp"
#include "fem/revision.hpp"

namespace fieldcast::fem {
namespace {

PetscErrorCode keep_complaint(MPI_Comm /*comm*/, int /*line*/, const char* /*function*/,
                              const char* /*file*/, PetscErrorCode code, PetscErrorType type,
                              const char* message, void* /*context*/) {
  if (type == PETSC_ERROR_INITIAL && message != nullptr) petsc_complaint = message;
  return code;
}

}  // namespace

Session::Session(MPI_Comm comm) {
  PETSC_COMM_WORLD = comm;
  // The program handles signals itself, and a stray .petscrc must not change results. PETSc reads
  // these options only from a command line, and keeps pointers to its strings.
  static std::array<std::string, 5> words{"fieldcast", "-no_signal_handler", "-skip_petscrc",
                                          "-options_left", "0"};
  static std::array<char*, words.size() + 1> pointers{};
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  int count = words.size();
  char** arguments = pointers.data();
  check(SlepcInitialize(&count, &arguments, nullptr, nullptr));
  check(PetscPushErrorHandler(keep_complaint, nullptr));
}

Session::~Session() { static_cast<void>(SlepcFinalize()); }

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
            {"MPI", mpi_version.substr(0, mpi_version.find_first_of(",\n"))}}},
          {"petsc_has",
           {{"hypre", PetscDefined(HAVE_HYPRE) != 0},
            {"CHOLMOD", PetscDefined(HAVE_SUITESPARSE) != 0}}}};
}

}  // namespace fieldcast::fem
