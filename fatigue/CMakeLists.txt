fieldcast_library(fatigue)
target_link_libraries(fieldcast_fatigue PUBLIC fieldcast_rom)

add_subdirectory(lifetime)
