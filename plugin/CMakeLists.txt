include(GNUInstallDirs)

# What loads a plug-in into the worker.
fieldcast_library(plugin_host)
target_link_libraries(fieldcast_plugin_host
  PUBLIC fieldcast_campaign fieldcast_fem PRIVATE ${CMAKE_DL_LIBS})

# What a plug-in builds against: fieldcast::plugin, in the CMake package of runtime/c.
add_library(fieldcast_plugin INTERFACE)
set_target_properties(fieldcast_plugin PROPERTIES EXPORT_NAME plugin)
target_compile_features(fieldcast_plugin INTERFACE cxx_std_17)
# Otherwise a plug-in would call Gmsh's copies of Eigen's templates, or Gmsh's classes of the same
# names as its own.
target_compile_options(fieldcast_plugin INTERFACE
  -fvisibility=hidden $<$<COMPILE_LANGUAGE:CXX>:-fvisibility-inlines-hidden>)
install(TARGETS fieldcast_plugin EXPORT fieldcast INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES plugin.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/fieldcast COMPONENT runtime)
