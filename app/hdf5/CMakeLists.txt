pkg_search_module(hdf5 REQUIRED IMPORTED_TARGET hdf5-serial hdf5)

add_executable(fieldcast-hdf5 main.cpp)
target_link_libraries(fieldcast-hdf5 PRIVATE fieldcast_campaign PkgConfig::hdf5)
