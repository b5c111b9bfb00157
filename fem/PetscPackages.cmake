# Checks what PETSc was built with.

find_file(PETSC_CONFIGURATION petscconf.h HINTS ${petsc_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${PETSC_CONFIGURATION} defined REGEX "^#define PETSC_(HAVE|USE)_")

if(defined MATCHES "PETSC_USE_COMPLEX 1" OR NOT defined MATCHES "PETSC_USE_REAL_DOUBLE 1")
  message(FATAL_ERROR "${PETSC_CONFIGURATION}: this PETSc does not compute with real doubles. "
    "Put one that does first in PKG_CONFIG_PATH.")
endif()
if(NOT defined MATCHES "PETSC_HAVE_MUMPS 1")
  message(FATAL_ERROR "${PETSC_CONFIGURATION}: this PETSc lacks MUMPS, which factorises on several "
    "ranks. Configure PETSc with --download-mumps --download-scalapack.")
endif()
if(NOT defined MATCHES "PETSC_HAVE_HYPRE 1")
  message(WARNING "This PETSc lacks hypre, so large heat models use PETSc's own multigrid. "
    "To have hypre, configure PETSc with --download-hypre.")
endif()
if(NOT defined MATCHES "PETSC_HAVE_SUITESPARSE 1")
  message(WARNING "This PETSc lacks CHOLMOD, so heat models are factorised by MUMPS. "
    "To have CHOLMOD, configure PETSc with --download-suitesparse.")
endif()
