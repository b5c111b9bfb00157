# Read by cpack. A package travels, so it is made for other processors than x86-64-v3 only on request.

if(NOT FIELDCAST_PACKAGE_FOR)
  set(FIELDCAST_PACKAGE_FOR x86-64-v3)
endif()
if(NOT CPACK_FIELDCAST_ARCH STREQUAL FIELDCAST_PACKAGE_FOR)
  message(FATAL_ERROR
    "This build is for the processor '${CPACK_FIELDCAST_ARCH}', and the package is to be for "
    "'${FIELDCAST_PACKAGE_FOR}'. Run scripts/package. To package this very build, run "
    "`cpack -D FIELDCAST_PACKAGE_FOR=${CPACK_FIELDCAST_ARCH}`.")
endif()
