fieldcast_library(twin)
target_link_libraries(fieldcast_twin PUBLIC fieldcast_runtime)
target_compile_definitions(fieldcast_twin PRIVATE FIELDCAST_ARCH="${FIELDCAST_ARCH}")
