find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_path(UDUNITS_INCLUDE_DIR udunits2.h PATH_SUFFIXES udunits2 REQUIRED)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)

fieldcast_library(core)
target_include_directories(fieldcast_core SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${UDUNITS_INCLUDE_DIR})
target_link_libraries(fieldcast_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Threads::Threads Boost::headers OpenSSL::Crypto PkgConfig::toml ${CSV_LIBRARY} ${UDUNITS_LIBRARY})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS FIELDCAST_VERSION="${PROJECT_VERSION}")
# A program must round as its operations do one by one. Pairing its few stores only delays it.
if(NOT FIELDCAST_LINTING)
  set_source_files_properties(formula_program.cpp PROPERTIES
    COMPILE_OPTIONS "-ffp-contract=off;-fno-tree-vectorize")
endif()
