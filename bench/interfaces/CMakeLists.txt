add_executable(time-interfaces time_interfaces.cpp)
target_link_libraries(time-interfaces PRIVATE fieldcast_twin fieldcast_c ${CMAKE_DL_LIBS})
