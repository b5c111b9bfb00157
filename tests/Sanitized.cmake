# How the suites run in a build with FIELDCAST_SANITIZE.

# A campaign outlives a worker's death, so findings go into files, and the last test looks for those.
set(reports ${PROJECT_BINARY_DIR}/sanitizer-reports)
add_test(NAME clear_reports COMMAND sh -c "rm -rf \"$0\" && mkdir -m 777 \"$0\"" ${reports})
add_test(NAME no_reports COMMAND sh -c "! grep -rE -A40 'ERROR|WARNING: Thread|runtime error' \"$0\"" ${reports})
set_tests_properties(clear_reports PROPERTIES FIXTURES_SETUP reports)
set_tests_properties(no_reports PROPERTIES FIXTURES_CLEANUP reports)
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED reports TIMEOUT 3600)

# Some tests crash a worker on purpose, and expect it to end by that signal.
set(options log_path=${reports}/report:handle_segv=0:allocator_may_return_null=1)
# MPI and the solver's libraries are not instrumented, so their own locks are not seen.
set(races suppressions=${CMAKE_CURRENT_SOURCE_DIR}/races.supp:ignore_noninstrumented_modules=1)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT FIELDCAST_SANITIZE=${FIELDCAST_SANITIZE}
  OMPI_MCA_memory=^patcher  # It would overwrite the sanitizer's own hooks.
  # The first of these checks slows Eigen, and Gmsh itself fails the second.
  ASAN_OPTIONS=${options}:detect_stack_use_after_return=0:alloc_dealloc_mismatch=0
  UBSAN_OPTIONS=${options}:print_stacktrace=1 TSAN_OPTIONS=${options}:${races})

# Open MPI, Gmsh and Python leave memory behind.
set(leaking ${tests})
list(REMOVE_ITEM leaking campaign core fuzz kernels runtime simulators surrogate twin updating)
set_property(TEST ${leaking} APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)

# A Python that loads our code needs the sanitizer's library first.
set(in_python ${tests})
list(FILTER in_python INCLUDE REGEX "^(fmu|python|python_plant|tutorial_own-geometry)$")
set_property(TEST ${in_python} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${sanitizer_library}:libstdc++.so.6)

# These try how the ordinary build is packed and what it links.
set(packing ${tests})
list(FILTER packing INCLUDE REGEX "^(fmu_elsewhere|installation|installed_runtime|plugin)$")
set_tests_properties(${packing} PROPERTIES DISABLED ON)
