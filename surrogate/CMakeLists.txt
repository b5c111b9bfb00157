pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)

fieldcast_library(surrogate FOLDERS kriging)
target_link_libraries(fieldcast_surrogate
  PUBLIC fieldcast_runtime
  PRIVATE Eigen3::Eigen PkgConfig::qhull)
