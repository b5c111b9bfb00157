# These kernels need Kokkos alone, so this folder can also be configured by itself, against an OpenMP
# or CUDA Kokkos.
cmake_minimum_required(VERSION 3.22)
if(NOT PROJECT_NAME)
  project(fieldcast_kernels CXX)
endif()
find_package(Kokkos REQUIRED)

add_library(fieldcast_kernels STATIC diffusion.cpp packs.cpp)
set_target_properties(fieldcast_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_features(fieldcast_kernels PUBLIC cxx_std_20)
target_include_directories(fieldcast_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../..)
target_compile_options(fieldcast_kernels PRIVATE -Wno-psabi)
if(TARGET trilinos_kokkoscore)
  target_include_directories(fieldcast_kernels SYSTEM PRIVATE ${Kokkos_INCLUDE_DIRS})
  target_link_libraries(fieldcast_kernels PRIVATE trilinos_kokkoscore)
else()
  target_link_libraries(fieldcast_kernels PRIVATE Kokkos::kokkos)
endif()
