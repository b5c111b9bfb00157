find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)

# The page's template is compiled in, as a string literal.
file(READ page.html page)
file(CONFIGURE OUTPUT page.inc CONTENT "R\"html(@page@)html\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html)

fieldcast_library(report)
target_include_directories(fieldcast_report SYSTEM PRIVATE
  ${MUSTACHE_INCLUDE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(fieldcast_report PUBLIC fieldcast_campaign)
