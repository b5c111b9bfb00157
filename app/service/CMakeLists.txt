find_package(OpenSSL REQUIRED COMPONENTS SSL)
find_package(Boost 1.74 REQUIRED)

# The description of the interface is compiled in, as a string literal.
file(READ openapi.json openapi)
string(CONFIGURE "${openapi}" openapi @ONLY)
file(CONFIGURE OUTPUT openapi.inc CONTENT "R\"json(@openapi@)json\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.json)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fieldcast-server ${sources})
target_include_directories(fieldcast-server SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fieldcast-server PRIVATE
  fieldcast_jobs fieldcast_pipeline fieldcast_studio fieldcast_twin Boost::headers OpenSSL::SSL)
