set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX GLOBAL)
find_package(deal.II 9.4 REQUIRED HINTS $ENV{DEAL_II_DIR})
find_package(Boost REQUIRED)
find_package(BLAS REQUIRED)
pkg_check_modules(petsc REQUIRED IMPORTED_TARGET GLOBAL SLEPc PETSc)

# The libraries that come with no CMake package.
foreach(library gmsh cholmod metis)
  find_path(${library}_INCLUDE_DIR ${library}.h PATH_SUFFIXES suitesparse)
  find_library(${library}_LIBRARY ${library})
  if(NOT ${library}_INCLUDE_DIR OR NOT ${library}_LIBRARY)
    message(FATAL_ERROR "The library ${library} or its header ${library}.h is missing. Install it, or add "
      "its folder to CMAKE_PREFIX_PATH. CHOLMOD is a part of SuiteSparse.")
  endif()
  add_library(${library} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${library} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endforeach()

include(PetscPackages.cmake)
if(NOT TARGET ${DEAL_II_TARGET_RELEASE})
  include(${DEAL_II_TARGET_CONFIG})
endif()

add_subdirectory(kernels)
fieldcast_library(fem FOLDERS algebra heat matrices mesh solid solid/dynamics solid/errors solid/modes solid/elements solid/reduced solid/response)
target_include_directories(fieldcast_fem SYSTEM PRIVATE ${DEAL_II_INCLUDE_DIRS})
target_link_libraries(fieldcast_fem
  PUBLIC fieldcast_core fieldcast_decks MPI::MPI_CXX Eigen3::Eigen PkgConfig::petsc
  # deal.II brings its own copies of some libraries, so it comes after those that were found here.
  PRIVATE fieldcast_kernels gmsh cholmod metis ${DEAL_II_TARGET_RELEASE} BLAS::BLAS Boost::headers)

# What decides a field model's numbers: this folder, the readers of decks, and the parts of core/ that compute for it.
set(computing condition expression formula_* lexemes measures mode_tracker random strain unit_names units)
list(TRANSFORM computing REPLACE ".+" "${PROJECT_SOURCE_DIR}/core/\\0.?pp")
file(GLOB_RECURSE solver_sources CONFIGURE_DEPENDS *.cpp *.hpp ${PROJECT_SOURCE_DIR}/decks/*.?pp ${computing})
set(revision_script ${PROJECT_SOURCE_DIR}/cmake/SolverRevision.cmake)
set(revision_header ${PROJECT_BINARY_DIR}/generated/fem/revision.hpp)
add_custom_command(OUTPUT ${revision_header} DEPENDS ${solver_sources} ${revision_script} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${solver_sources}" -DOUTPUT=${revision_header} -P ${revision_script})
add_custom_target(fieldcast_revision DEPENDS ${revision_header})
add_dependencies(fieldcast_fem fieldcast_revision)
target_include_directories(fieldcast_fem PRIVATE ${PROJECT_BINARY_DIR}/generated)
