add_executable(time-simulators time_simulators.cpp)
target_link_libraries(time-simulators PRIVATE fieldcast_twin)
