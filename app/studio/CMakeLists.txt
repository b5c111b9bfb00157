# The pages are bundled by esbuild, a native program, so Node is not needed. They are compiled in.
find_program(ESBUILD esbuild)
find_path(FIELDCAST_JS_MODULES react-dom/client.js PATHS /usr/share/nodejs NO_DEFAULT_PATH
  DOC "A folder of JavaScript packages that holds React")
find_file(FIELDCAST_CHART_JS chart.mjs NO_DEFAULT_PATH
  PATHS ${FIELDCAST_JS_MODULES}/chart.js/dist /usr/share/javascript/chart.js
  DOC "The module of Chart.js 3")

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(FIELDCAST_HAS_STUDIO OFF CACHE INTERNAL "")
if(ESBUILD AND FIELDCAST_JS_MODULES AND FIELDCAST_CHART_JS)
  set(FIELDCAST_HAS_STUDIO ON CACHE INTERNAL "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts *.tsx *.css)
  add_custom_command(OUTPUT files.cpp BYPRODUCTS main.js main.css
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${FIELDCAST_JS_MODULES}
      ${ESBUILD} ${here}/main.tsx --bundle --minify --jsx=automatic --target=es2022 --outdir=.
      --alias:chart.js=${FIELDCAST_CHART_JS} --log-level=warning
    COMMAND ${CMAKE_COMMAND} -Dpage=${here}/index.html -Dscript=main.js -Dstyle=main.css
      -P ${here}/Embed.cmake
    DEPENDS ${sources} index.html Embed.cmake VERBATIM)
else()
  message(STATUS "The studio is left out: it needs esbuild, node-react-dom and libjs-chart.js")
  add_custom_command(OUTPUT files.cpp
    COMMAND ${CMAKE_COMMAND} -Dpage=${here}/absent.html -P ${here}/Embed.cmake
    DEPENDS absent.html Embed.cmake VERBATIM)
endif()

add_library(fieldcast_studio STATIC ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
target_include_directories(fieldcast_studio PUBLIC ${PROJECT_SOURCE_DIR})
# The linter reads every source without building it.
set_target_properties(fieldcast_studio PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
