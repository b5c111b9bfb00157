# A target of its own, as the light program uses it.
fieldcast_library(lifetime)
target_link_libraries(fieldcast_lifetime PUBLIC fieldcast_runtime)
