cmake_minimum_required(VERSION 3.22)
project(diffusion LANGUAGES C CXX)

find_package(fieldcast 0.1 REQUIRED)
find_package(deal.II 9.4 REQUIRED HINTS $ENV{DEAL_II_DIR})
if(NOT DEAL_II_WITH_P4EST OR NOT DEAL_II_WITH_PETSC)
  message(FATAL_ERROR "This example needs a deal.II with p4est and PETSc.")
endif()

add_library(diffusion MODULE diffusion.cpp)
# fieldcast holds deal.II's release library, and the debug library cannot share a process with it.
deal_ii_setup_target(diffusion RELEASE)
target_link_libraries(diffusion fieldcast::plugin)
