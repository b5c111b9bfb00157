# From version 7, SUNDIALS has a core library, which is often built with MPI. A twin gives it no
# communicator, so it never calls MPI. Its archive is therefore linked with those references made
# weak, and `fieldcast` and the Python module stay free of MPI.

cmake_path(GET CVODE_LIBRARY PARENT_PATH folder)
find_library(SUNDIALS_CORE_LIBRARY NAMES libsundials_core.a sundials_core PATHS ${folder} NO_DEFAULT_PATH)
if(NOT SUNDIALS_CORE_LIBRARY)
  return()
endif()

set(core ${SUNDIALS_CORE_LIBRARY})
file(STRINGS ${CVODE_INCLUDE_DIR}/sundials/sundials_config.h with_mpi REGEX "^#define SUNDIALS_MPI_ENABLED 1")
if(with_mpi)
  find_package(MPI REQUIRED COMPONENTS C)
  target_include_directories(fieldcast_twin SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
  target_compile_definitions(fieldcast_twin PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  if(core MATCHES "\\.a$")
    set(core ${CMAKE_CURRENT_BINARY_DIR}/libsundials_core.a)
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_OBJCOPY} --wildcard
      --weaken-symbol=MPI_* --weaken-symbol=ompi_* ${SUNDIALS_CORE_LIBRARY} ${core}.new)
    file(COPY_FILE ${core}.new ${core} ONLY_IF_DIFFERENT)
  else()
    list(APPEND core MPI::MPI_C)
  endif()
endif()
target_link_libraries(fieldcast_twin PRIVATE ${core})
