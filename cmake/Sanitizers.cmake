# FIELDCAST_SANITIZE: a build whose tests fail on a memory error, undefined behaviour or a race.

set(FIELDCAST_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them: address,undefined or thread")
if(NOT FIELDCAST_SANITIZE)
  return()
endif()

# A configuration of its own leaves out the options that single folders add for speed.
set(CMAKE_BUILD_TYPE Sanitize)
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -DNDEBUG")
add_compile_options(-fsanitize=${FIELDCAST_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${FIELDCAST_SANITIZE})
if(FIELDCAST_SANITIZE MATCHES undefined)
  add_compile_options(-fsanitize=float-cast-overflow)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
