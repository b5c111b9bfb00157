# The package `fieldcast`, in build/python. Set Python_EXECUTABLE for another interpreter.
if(NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The interpreter to build the module for")
endif()
find_package(Python COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 CONFIG)
endif()
if(NOT pybind11_FOUND AND FIELDCAST_PYTHON_ONLY)
  message(FATAL_ERROR "The module needs Python's headers and pybind11: python3-dev and pybind11-dev")
elseif(NOT pybind11_FOUND)
  message(STATUS "Without Python's headers and pybind11, the Python module is left out")
  return()
endif()

set(Python_EXECUTABLE ${Python_EXECUTABLE} CACHE FILEPATH "")  # For the tests.
set(package ${PROJECT_BINARY_DIR}/python/fieldcast)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(fieldcast_python MODULE WITH_SOABI ${sources})
target_link_libraries(fieldcast_python PRIVATE pybind11::headers fieldcast_trainer)
set_target_properties(fieldcast_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
fieldcast_mark_processor(fieldcast_python)

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fieldcast fieldcast/*.py*)
foreach(script ${scripts})
  configure_file(fieldcast/${script} ${package}/${script} COPYONLY)
endforeach()
file(TOUCH ${package}/py.typed)

function(install_package folder)
  list(TRANSFORM scripts PREPEND ${package}/)
  install(TARGETS fieldcast_python LIBRARY DESTINATION ${folder}/fieldcast ${ARGN})
  install(FILES ${scripts} ${package}/py.typed DESTINATION ${folder}/fieldcast ${ARGN})
endfunction()

# The folder depends on the prefix, which may be given as late as `cmake --install --prefix`.
install(CODE "execute_process(
  COMMAND [[${Python_EXECUTABLE}]] [[${CMAKE_CURRENT_SOURCE_DIR}/site_folder.py]] \${CMAKE_INSTALL_PREFIX}/
  OUTPUT_VARIABLE site_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT python)
install_package([[${site_folder}]] COMPONENT python)
install_package(. COMPONENT wheel EXCLUDE_FROM_ALL)  # For setup.py.
