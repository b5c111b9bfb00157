# portable.dll: the sources of portable.so, cross-compiled for 64-bit Windows.

find_program(FIELDCAST_MINGW NAMES x86_64-w64-mingw32-g++-posix x86_64-w64-mingw32-g++
  DOC "The compiler for the FMU's Windows binary")
if(NOT FIELDCAST_MINGW OR FIELDCAST_SANITIZE)
  message(STATUS "Without mingw-w64, FMUs have no Windows binary")
  return()
endif()

# The libraries' headers lie among those of Linux, which this compiler must not see.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/windows)
file(MAKE_DIRECTORY ${headers})
find_path(FMT_INCLUDE_DIR fmt/format.h REQUIRED)
find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
get_target_property(eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
foreach(folder ${eigen}/Eigen ${FMT_INCLUDE_DIR}/fmt ${JSON_INCLUDE_DIR}/nlohmann ${XSIMD_INCLUDE_DIR}/xsimd)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK ${folder} ${headers}/${name} SYMBOLIC)
endforeach()

list(TRANSFORM fmi_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE lines)
list(PREPEND lines ${runtime_sources})
list(TRANSFORM lines REPLACE ".+" "#include \"\\0\"\n")
list(JOIN lines "" source)
file(CONFIGURE OUTPUT windows.cpp CONTENT "${source}")

set(dll ${module_folder}/portable.dll)
add_custom_command(OUTPUT ${dll} BYPRODUCTS windows.obj DEPFILE windows.d VERBATIM
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${FIELDCAST_MINGW} -std=c++20 -O2 -w -DNDEBUG -fno-math-errno
    -Wa,-mbig-obj -DFMT_HEADER_ONLY "-DFIELDCAST_VERSION=\"${PROJECT_VERSION}\"" -I${PROJECT_SOURCE_DIR}
    -isystem ${headers} -MD -MF windows.d -MT ${dll} -c windows.cpp -o windows.obj
  COMMAND ${CMAKE_COMMAND} -E make_directory ${module_folder}
  COMMAND ${FIELDCAST_MINGW} -shared -static -s -Wl,--no-insert-timestamp windows.obj -o ${dll}
  DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/windows.cpp)
add_custom_target(fieldcast_fmu_windows ALL DEPENDS ${dll})
install(FILES ${dll} DESTINATION lib/fieldcast COMPONENT programs)
