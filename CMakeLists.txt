cmake_minimum_required(VERSION 3.22)
project(fieldcast VERSION 0.1.0 LANGUAGES C CXX)

option(FIELDCAST_RUNTIME_ONLY "Build only the runtime, which needs no MPI, PETSc, deal.II or Gmsh" OFF)
option(FIELDCAST_TESTS "Build the tests" ON)
option(FIELDCAST_WERROR "Treat warnings as errors" OFF)
set(FIELDCAST_ARCH native CACHE STRING "The processor to compile for, as -march takes it")

include(cmake/Targets.cmake)

add_subdirectory(core)
if(NOT FIELDCAST_RUNTIME_ONLY)
  add_subdirectory(campaign)
  add_subdirectory(app)
  if(FIELDCAST_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
