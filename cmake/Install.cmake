# What `cmake --install` puts where. runtime/c and app/python have rules of their own.
# The programs find each other and lib/fieldcast by their own place, so the tree may be moved.

set(programs fieldcast fieldcast-worker fieldcast-hdf5)
if(FIELDCAST_SERVER)
  list(APPEND programs fieldcast-server)
endif()
set(modules fieldcast_fmu_portable fieldcast_fmu_tuned)
install(TARGETS ${programs} ${modules} COMPONENT programs
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib/fieldcast)
foreach(program ${programs})
  target_link_libraries(${program} PRIVATE fieldcast_processor_check)
endforeach()

# Not the sources' own permissions, which other users may lack.
set(executable
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY examples meshes slurm DESTINATION share/fieldcast COMPONENT programs
  PATTERN *.sh PERMISSIONS ${executable}
  PATTERN test-cluster PERMISSIONS ${executable}
  REGEX "(\\.run|\\.update|/__pycache__)$" EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/fieldcast COMPONENT programs)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/fieldcast COMPONENT programs)
install(FILES app/cli/completion.bash RENAME fieldcast
  DESTINATION share/bash-completion/completions COMPONENT programs)

# All that is installed, without the tests and benchmarks.
add_custom_target(product)
add_dependencies(product ${programs} ${modules} fieldcast_c)
if(TARGET fieldcast_python)
  add_dependencies(product fieldcast_python)
endif()
