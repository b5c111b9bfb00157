# Linked into every program by cmake/Install.cmake.
add_library(fieldcast_processor_check OBJECT check.cpp)
target_compile_definitions(fieldcast_processor_check PRIVATE FIELDCAST_ARCH="${FIELDCAST_ARCH}")
