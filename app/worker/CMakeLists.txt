file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fieldcast-worker ${sources})
target_link_libraries(fieldcast-worker PRIVATE
  fieldcast_farm
  fieldcast_fatigue
  fieldcast_fem
  fieldcast_plugin_host
  fieldcast_rom
  fieldcast_updating_field
  fieldcast_twin
)
