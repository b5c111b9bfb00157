# FIELDCAST_SANITIZE: a build whose tests fail on a memory error, undefined behaviour or a race.

set(FIELDCAST_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them: address,undefined or thread")
if(NOT FIELDCAST_SANITIZE)
  return()
endif()

# A configuration of its own leaves out the options that single folders add for speed.
set(CMAKE_BUILD_TYPE Sanitize)
set(CMAKE_CXX_FLAGS_SANITIZE "-O2 -DNDEBUG")
add_compile_options(-fsanitize=${FIELDCAST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${FIELDCAST_SANITIZE})
if(FIELDCAST_SANITIZE MATCHES undefined)
  add_compile_options(-fsanitize=float-cast-overflow)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

# The sanitizer's own library, which a Python that loads our code needs first.
set(name asan)
if(FIELDCAST_SANITIZE MATCHES thread)
  set(name tsan)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(name clang_rt.${name}-${CMAKE_SYSTEM_PROCESSOR})
endif()
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${name}.so
  OUTPUT_VARIABLE sanitizer_library OUTPUT_STRIP_TRAILING_WHITESPACE)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  cmake_path(GET sanitizer_library PARENT_PATH folder)
  add_link_options(-shared-libsan LINKER:-rpath,${folder})
endif()
