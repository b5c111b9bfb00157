find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fieldcast ${sources})
target_link_libraries(fieldcast PRIVATE fieldcast_core CLI11::CLI11)
