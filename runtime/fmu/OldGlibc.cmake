# Lets the FMU's libraries load with glibc 2.28, although they are built with a newer one.
#
# The linker ties each call to the newest version of its function, which an older glibc lacks. So
# the functions that have had a new version since are linked against stubs that have no versions.
# The stubs bear the names of the parts of glibc that used to hold them, and are never loaded.
# old_glibc.cpp supplies the functions that are wholly new.

include(CheckCSourceCompiles)
check_c_source_compiles("#include <features.h>
  int main(void) { _Static_assert(__GLIBC_PREREQ(2, 29) && __x86_64__, \"\"); }" FIELDCAST_NEWER_GLIBC)
if(NOT FIELDCAST_NEWER_GLIBC OR FIELDCAST_SANITIZE)
  return()
endif()

function(add_stub soname)
  list(TRANSFORM ARGN REPLACE ".+" "void \\0(void) {}\n" OUTPUT_VARIABLE definitions)
  list(JOIN definitions "" source)
  file(CONFIGURE OUTPUT stub_${soname}.c CONTENT "${source}")
  add_library(stub_${soname} SHARED ${CMAKE_CURRENT_BINARY_DIR}/stub_${soname}.c)
  target_compile_options(stub_${soname} PRIVATE -fno-builtin -fno-sanitize=all)
  target_link_options(stub_${soname} PRIVATE -nostdlib LINKER:-soname,${soname})
  set_target_properties(stub_${soname} PROPERTIES NO_SONAME ON UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  foreach(module fieldcast_fmu_portable fieldcast_fmu_tuned)
    target_link_libraries(${module} PRIVATE stub_${soname})
  endforeach()
endfunction()

add_stub(libdl.so.2 dlclose dlopen dlsym)
add_stub(libpthread.so.0 __pthread_key_create pthread_create pthread_detach pthread_getspecific
  pthread_join pthread_key_create pthread_key_delete pthread_once pthread_setspecific
  exp exp2 exp10 expf fmod fmodf hypot hypotf log log2 logf pow powf)

add_library(fieldcast_old_glibc OBJECT old_glibc.cpp)
foreach(module fieldcast_fmu_portable fieldcast_fmu_tuned)
  target_link_libraries(${module} PRIVATE fieldcast_old_glibc)
  set_target_properties(${module} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()
