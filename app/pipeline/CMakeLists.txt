find_package(MPI REQUIRED COMPONENTS C)

fieldcast_library(pipeline)
target_link_libraries(fieldcast_pipeline PUBLIC fieldcast_report fieldcast_updating)
set_source_files_properties(worker_launch.cpp PROPERTIES
  COMPILE_DEFINITIONS FIELDCAST_MPIEXEC="${MPIEXEC_EXECUTABLE}")
