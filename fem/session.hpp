#pragma once

#include <mpi.h>

#include "core/json.hpp"

namespace fieldcast::fem {

/// Keeps PETSc and SLEPc running. Make one after MPI_Init, collectively on the communicator that
/// the models will use, and destroy it after them.
class Session {
 public:
  explicit Session(MPI_Comm comm);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();
};

/// The solver's revision, a digest of its sources, and the versions of its libraries.
[[nodiscard]] Json solver_provenance();

}  // namespace fieldcast::fem
