find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(fieldcast ${sources})
target_link_libraries(fieldcast PRIVATE
  CLI11::CLI11
  fieldcast_decks
  fieldcast_jobs
  fieldcast_lifetime
  fieldcast_pipeline
  fieldcast_surrogate
  fieldcast_trainer
)
target_compile_definitions(fieldcast PRIVATE FIELDCAST_ARCH="${FIELDCAST_ARCH}")
add_dependencies(fieldcast fieldcast-worker fieldcast-hdf5 fieldcast_fmu_portable fieldcast_fmu_tuned)
foreach(optional fieldcast-server fieldcast_fmu_windows)
  if(TARGET ${optional})
    add_dependencies(fieldcast ${optional})
  endif()
endforeach()
