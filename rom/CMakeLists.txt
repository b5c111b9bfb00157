fieldcast_library(rom FOLDERS components heat modal parametric)
target_link_libraries(fieldcast_rom PUBLIC fieldcast_fem fieldcast_surrogate PRIVATE cholmod)
