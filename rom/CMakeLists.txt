fieldcast_library(rom FOLDERS components heat modal openfast parametric)
target_link_libraries(fieldcast_rom PUBLIC fieldcast_fem fieldcast_surrogate PRIVATE cholmod)
