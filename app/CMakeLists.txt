# This code only composes, so it gains nothing from the slower optimisations.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_subdirectory(report)
add_subdirectory(pipeline)
add_subdirectory(worker)
add_subdirectory(hdf5)
add_subdirectory(service)
add_subdirectory(trainer)
add_subdirectory(cli)
add_subdirectory(python)
