# The archive holds the serial vector and the dense solver too, and costs nothing at start-up.
find_library(CVODE_LIBRARY NAMES libsundials_cvode.a sundials_cvode REQUIRED)
find_path(CVODE_INCLUDE_DIR cvode/cvode.h REQUIRED)

fieldcast_library(twin FOLDERS definition ensemble equations events measurements modes plant retraining)
target_include_directories(fieldcast_twin SYSTEM PRIVATE ${CVODE_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(fieldcast_twin
  PUBLIC fieldcast_runtime
  PRIVATE Eigen3::Eigen ${CVODE_LIBRARY})
include(SundialsCore.cmake)
target_compile_definitions(fieldcast_twin PRIVATE FIELDCAST_ARCH="${FIELDCAST_ARCH}")
# In a batch, GCC takes a source file for a header that others might include.
target_compile_options(fieldcast_twin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_subdirectory(links)

# A file with options of its own is left out of the batches.
if(FIELDCAST_LINTING)
  return()
endif()
# These only read and report, so they gain nothing from the slower optimisations.
set_source_files_properties(definition/sources.cpp ensemble/checks.cpp
  ensemble/ensemble.cpp ensemble/study_model.cpp equations/transition.cpp plant/document.cpp
  plant/machine_setup.cpp plant/plant_setup.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# These hot loops are a few items long, and pairing their loads stalls on values just stored.
file(GLOB short_loops events/*.cpp plant/*.cpp)
set_property(SOURCE ${short_loops} equations/adaptive.cpp equations/equations.cpp
  equations/rosenbrock.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)
