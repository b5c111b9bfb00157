find_package(MPI REQUIRED COMPONENTS C)

fieldcast_library(farm)
target_link_libraries(fieldcast_farm PUBLIC fieldcast_campaign MPI::MPI_C Threads::Threads)
target_compile_definitions(fieldcast_farm PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
