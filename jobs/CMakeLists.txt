pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

fieldcast_library(jobs FOLDERS slurm)
target_link_libraries(fieldcast_jobs PUBLIC fieldcast_runtime PRIVATE PkgConfig::toml)
# This code waits on files and processes, so it gains nothing from the slower optimisations.
target_compile_options(fieldcast_jobs PRIVATE $<$<CONFIG:Release>:-O1>)
