find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

# The pages' templates are compiled in, as string literals.
foreach(template page.html update.html style.css)
  file(READ ${template} text)
  cmake_path(GET template STEM name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"html(@text@)html\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template})
endforeach()

fieldcast_library(report)
target_include_directories(fieldcast_report SYSTEM PRIVATE
  ${MUSTACHE_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fieldcast_report PUBLIC fieldcast_campaign)
