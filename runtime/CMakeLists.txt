find_package(Eigen3 3.4 REQUIRED NO_MODULE GLOBAL)
find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

fieldcast_library(runtime FOLDERS components format heat modal parallel parametric surrogate validity)
target_include_directories(fieldcast_runtime SYSTEM PUBLIC ${XSIMD_INCLUDE_DIR})
target_link_libraries(fieldcast_runtime
  PUBLIC fieldcast_core Threads::Threads
  PRIVATE PkgConfig::zip $<BUILD_INTERFACE:Eigen3::Eigen>)

add_subdirectory(c)
add_subdirectory(fmu)
