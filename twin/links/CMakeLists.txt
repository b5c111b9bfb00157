# Part of fieldcast_twin. The build needs only the headers of unixODBC and Paho: each library is
# loaded when a link first needs it, so no other command waits for it or fails without it.
option(FIELDCAST_ODBC "Build links to databases, if unixODBC is found" ON)
option(FIELDCAST_MQTT "Build links to brokers, if Paho MQTT C is found" ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fieldcast_links OBJECT ${sources})
set_target_properties(fieldcast_links PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(fieldcast_links PRIVATE fieldcast_runtime)
target_compile_options(fieldcast_links PRIVATE
  $<$<CONFIG:Release>:-O1> $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_sources(fieldcast_twin PRIVATE $<TARGET_OBJECTS:fieldcast_links>)
target_link_libraries(fieldcast_twin PRIVATE ${CMAKE_DL_LIBS})

function(fieldcast_link_type type header)
  find_path(${type}_INCLUDE_DIR ${header})
  if(FIELDCAST_${type} AND ${type}_INCLUDE_DIR)
    target_include_directories(fieldcast_links SYSTEM PRIVATE ${${type}_INCLUDE_DIR})
    target_compile_definitions(fieldcast_links PRIVATE FIELDCAST_WITH_${type})
    set(FIELDCAST_WITH_${type} ON CACHE INTERNAL "")
  else()
    message(STATUS "${type} links are left out")
    set(FIELDCAST_WITH_${type} OFF CACHE INTERNAL "")
  endif()
endfunction()
fieldcast_link_type(ODBC sqlext.h)
fieldcast_link_type(MQTT MQTTClient.h)
