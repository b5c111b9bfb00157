# Needs Kokkos alone, so it can also be configured by itself: see run.sh.
cmake_minimum_required(VERSION 3.22)
if(NOT PROJECT_NAME)
  project(fieldcast_kernel_bench CXX)
  add_subdirectory(../../fem/kernels kernels)
endif()

add_executable(time-kernels EXCLUDE_FROM_ALL time_kernels.cpp)
target_link_libraries(time-kernels PRIVATE fieldcast_kernels)
