fieldcast_library(campaign)
target_link_libraries(fieldcast_campaign PUBLIC fieldcast_core PRIVATE Threads::Threads)

add_subdirectory(farm)
