# The notices that go into an FMU: our summary, and each library's own as this system has them.

set(notices ${module_folder}/licenses)
configure_file(license.txt ${notices}/license.txt COPYONLY)

function(add_notice name)
  find_file(FIELDCAST_NOTICE_${name} NAMES ${ARGN} PATHS /usr/share NO_DEFAULT_PATH
    DOC "The licence text of ${name}, for FMUs")
  if(FIELDCAST_NOTICE_${name})
    configure_file(${FIELDCAST_NOTICE_${name}} ${notices}/${name}.txt COPYONLY)
  else()
    message(STATUS "FMUs lack the licence text of ${name}. Name it with -DFIELDCAST_NOTICE_${name}=FILE")
  endif()
endfunction()

add_notice(Eigen doc/libeigen3-dev/copyright licenses/eigen3-devel/COPYING.README)
add_notice(MPL-2.0 common-licenses/MPL-2.0 licenses/eigen3-devel/COPYING.MPL2)
add_notice(fmt doc/libfmt-dev/copyright licenses/fmt/LICENSE)
add_notice(nlohmann-json doc/nlohmann-json3-dev/copyright licenses/json-devel/LICENSE.MIT)
add_notice(xsimd doc/libxsimd-dev/copyright licenses/xsimd-devel/LICENSE)
add_notice(GCC doc/libstdc++6/copyright licenses/libgcc/COPYING.RUNTIME)
if(TARGET fieldcast_fmu_windows)
  add_notice(mingw-w64 doc/mingw-w64-common/copyright licenses/mingw64-crt/COPYING)
endif()
install(DIRECTORY ${notices} DESTINATION lib/fieldcast COMPONENT programs)
