add_executable(time-stepping EXCLUDE_FROM_ALL time_stepping.cpp)
target_link_libraries(time-stepping PRIVATE fieldcast_runtime)
