# The libraries that `fieldcast export` copies into an FMU. They need only the C library.
# portable.so holds the FMI functions and the runtime for any processor of this family. Where it
# can, it hands over to tuned.so, which holds the very code that this build evaluates with.

get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-march=")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

get_target_property(runtime_sources fieldcast_runtime SOURCES)
list(FILTER runtime_sources EXCLUDE REGEX "/(archive|pins|staleness|store|updated_model)\\.cpp$")
set(core ${PROJECT_SOURCE_DIR}/core)
list(APPEND runtime_sources
  ${core}/error.cpp ${core}/input_file.cpp ${core}/formula_operations.cpp ${core}/formula_program.cpp
  ${core}/formula_tree.cpp ${core}/json_text.cpp ${core}/version.cpp)
set(fmi_sources instance.cpp fmi2.cpp fmi3.cpp)
set(module_folder ${PROJECT_BINARY_DIR}/lib/fieldcast)

add_library(fieldcast_portable_runtime OBJECT ${runtime_sources})
target_include_directories(fieldcast_portable_runtime PUBLIC
  $<TARGET_PROPERTY:fieldcast_runtime,INCLUDE_DIRECTORIES>)

target_compile_definitions(fieldcast_portable_runtime
  PUBLIC FMT_HEADER_ONLY PRIVATE FIELDCAST_VERSION="${PROJECT_VERSION}")
# The main build gives the warnings for these sources.
target_compile_options(fieldcast_portable_runtime PRIVATE -O2 -ffunction-sections -w)
set_target_properties(fieldcast_portable_runtime PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(fieldcast_fmu_portable MODULE ${fmi_sources})
target_compile_options(fieldcast_fmu_portable PRIVATE -O2)
target_link_libraries(fieldcast_fmu_portable PRIVATE fieldcast_portable_runtime ${CMAKE_DL_LIBS})
set_target_properties(fieldcast_portable_runtime fieldcast_fmu_portable PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(fieldcast_fmu_tuned MODULE tuned.cpp static_fmt.cpp)
target_include_directories(fieldcast_fmu_tuned PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(fieldcast_fmu_tuned SYSTEM PRIVATE
  $<TARGET_PROPERTY:fieldcast_runtime,INCLUDE_DIRECTORIES>)
set_source_files_properties(static_fmt.cpp PROPERTIES
  COMPILE_DEFINITIONS FMT_HEADER_ONLY COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
# The archives alone, without the shared libraries that their other parts need.
target_link_libraries(fieldcast_fmu_tuned PRIVATE
  $<TARGET_FILE:fieldcast_runtime> $<TARGET_FILE:fieldcast_core>)
add_dependencies(fieldcast_fmu_tuned fieldcast_runtime)
if(FIELDCAST_SANITIZE)  # That keeps the linker from dropping those parts.
  target_link_libraries(fieldcast_fmu_tuned PRIVATE fieldcast_runtime)
endif()

foreach(name portable tuned)
  target_link_options(fieldcast_fmu_${name} PRIVATE -s -static-libstdc++ -static-libgcc
    LINKER:--gc-sections,--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(fieldcast_fmu_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${module_folder})
endforeach()

include(OldGlibc.cmake)
if(NOT FIELDCAST_PYTHON_ONLY)
  include(Windows.cmake)
  include(Notices.cmake)
endif()
