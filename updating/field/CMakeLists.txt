# A target of its own, so that the light program can link the rest without the field solver.
fieldcast_library(updating_field)
target_link_libraries(fieldcast_updating_field PUBLIC fieldcast_updating fieldcast_fem)
