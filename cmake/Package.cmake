# The Debian package that `cpack` makes of what Install.cmake installs.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fieldcast maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fast, guarded surrogates of finite-element models")
set(CPACK_PACKAGE_DESCRIPTION "\
fieldcast runs a designed campaign of a finite-element model, here or on SLURM,
and publishes a surrogate or reduced model for a digital twin. This package
holds the programs, the C library, the Python module and the examples.")
set(CPACK_STRIP_FILES ON)
# So that the install rules see the real prefix.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps finds what is linked. To that come mpiexec, what the Python module runs in, and
# OpenBLAS, as the reference BLAS would do for the linker but is far slower.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, libopenblas0-pthread")
if(TARGET fieldcast_python)
  get_directory_property(minor DIRECTORY app/python DEFINITION Python_VERSION_MINOR)
  math(EXPR next "${minor} + 1")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
    ", python3 (>= 3.${minor}), python3 (<< 3.${next}), python3-numpy")
endif()
# A twin loads these when it first opens a link to a database or a broker.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libodbc2, libpaho-mqtt1.3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, slurm-client")

set(CPACK_FIELDCAST_ARCH ${FIELDCAST_ARCH})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageProcessor.cmake)
include(CPack)
