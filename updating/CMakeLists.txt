# The matrices here are small, so the slower optimisations gain nothing.
add_compile_options($<$<CONFIG:Release>:-O2>)

fieldcast_library(updating FOLDERS inference measurements modes)
target_link_libraries(fieldcast_updating PUBLIC fieldcast_surrogate Eigen3::Eigen)

add_subdirectory(field)
