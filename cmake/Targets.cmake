# How every fieldcast target is compiled.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Otherwise Gmsh would call our copies of Eigen's templates, which assume a stricter alignment.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes on the templates of Eigen, JSON and GoogleTest, which a batch shares.
option(CMAKE_UNITY_BUILD "Compile sources in batches" ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# An installed program still finds the libraries of a cluster's modules.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# GCC 12 wrongly reports uninitialised values inside its own AVX-512 intrinsics, overruns in vector
# loops of Eigen's that never run, and overlapping copies inside std::string.
add_compile_options(-march=${FIELDCAST_ARCH} -fno-math-errno
  -Wall -Wextra -Wno-missing-field-initializers
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-array-bounds;-Wno-restrict>"
  $<$<BOOL:${FIELDCAST_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-uninitialized)
endif()
add_link_options(LINKER:--as-needed)

# fieldcast_mark_processor(TARGET): notes in a shared library which level of x86-64 it needs, so that
# on an older processor it fails to load, rather than crash its host.
function(fieldcast_mark_processor target)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
     AND NOT FIELDCAST_LINTING)
    target_compile_options(${target} PRIVATE -mneeded)
  endif()
endfunction()

# fieldcast_library(NAME [FOLDERS ...]): the target fieldcast_NAME, from the sources in the current
# folder and the subfolders named.
function(fieldcast_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FOLDERS)
  list(TRANSFORM arg_FOLDERS APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp ${arg_FOLDERS})
  add_library(fieldcast_${name} STATIC ${sources})
  target_include_directories(fieldcast_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
