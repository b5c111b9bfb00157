# libfieldcast.so, and the CMake package that finds it once it is installed.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(fieldcast_c SHARED fieldcast.cpp)
target_link_libraries(fieldcast_c PRIVATE fieldcast_runtime)
fieldcast_mark_processor(fieldcast_c)
target_link_options(fieldcast_c PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined)
target_include_directories(fieldcast_c INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
set_target_properties(fieldcast_c PROPERTIES
  OUTPUT_NAME fieldcast EXPORT_NAME runtime VERSION ${PROJECT_VERSION} SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib PUBLIC_HEADER fieldcast.h)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/fieldcast)
install(TARGETS fieldcast_c EXPORT fieldcast
  LIBRARY COMPONENT runtime
  PUBLIC_HEADER COMPONENT runtime
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT fieldcast NAMESPACE fieldcast:: FILE fieldcastConfig.cmake
  DESTINATION ${package} COMPONENT runtime)
write_basic_package_version_file(fieldcastConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fieldcastConfigVersion.cmake
  DESTINATION ${package} COMPONENT runtime)
