find_package(GTest REQUIRED)

add_subdirectory(support)

# fieldcast_tests(FOLDER LIBRARIES...): one program from the tests in FOLDER. It counts as one CTest
# test, so that MPI and the heavy libraries start once.
function(fieldcast_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  string(REPLACE / _ name ${folder})
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name}_tests PRIVATE -O1)
  target_link_libraries(${name}_tests PRIVATE fieldcast_test_support ${ARGN} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

fieldcast_tests(core fieldcast_core)
fieldcast_tests(runtime fieldcast_runtime fieldcast_c)
add_test(NAME installed_runtime COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shipping/installed.sh ${PROJECT_BINARY_DIR})
fieldcast_tests(surrogate fieldcast_surrogate Eigen3::Eigen)
fieldcast_tests(decks fieldcast_decks)
fieldcast_tests(fem fieldcast_fem)
fieldcast_tests(kernels fieldcast_kernels)

# The tests with "Ranks" in their names also run with each solve shared among two and four ranks.
foreach(name heat solid)
  fieldcast_tests(${name} fieldcast_fem)
  target_sources(${name}_tests PRIVATE fem/fixtures.cpp)
  foreach(ranks 2 4)
    add_test(NAME ${name}_on_${ranks}_ranks COMMAND mpiexec --oversubscribe --allow-run-as-root
             --bind-to none -n ${ranks} $<TARGET_FILE:${name}_tests> --gtest_filter=*Ranks*)
    set_tests_properties(${name}_on_${ranks}_ranks PROPERTIES PROCESSORS ${ranks})
  endforeach()
endforeach()

fieldcast_tests(rom fieldcast_rom)
target_sources(rom_tests PRIVATE fem/fixtures.cpp)
fieldcast_tests(fatigue fieldcast_fatigue)
target_sources(fatigue_tests PRIVATE fem/fixtures.cpp)

fieldcast_tests(updating fieldcast_updating)
fieldcast_tests(campaign fieldcast_campaign)
fieldcast_tests(twin fieldcast_twin)
fieldcast_tests(simulators fieldcast_twin fieldcast_surrogate)
fieldcast_tests(fuzz fieldcast_campaign fieldcast_decks fieldcast_jobs fieldcast_twin fieldcast_updating)

fieldcast_tests(app fieldcast_campaign)
target_compile_definitions(app_tests PRIVATE FIELDCAST_PROGRAM="$<TARGET_FILE:fieldcast>")
add_dependencies(app_tests fieldcast)

if(FIELDCAST_WITH_ODBC AND FIELDCAST_WITH_MQTT)
  find_program(MOSQUITTO mosquitto PATHS /usr/sbin)
  file(GLOB postgres_folders /usr/lib/postgresql/*/bin)
  find_program(INITDB initdb HINTS ${postgres_folders})
  file(REAL_PATH ${INITDB} initdb)  # A link to it may stand apart from the other programs.
  cmake_path(GET initdb PARENT_PATH postgres_folder)
  fieldcast_tests(links fieldcast_runtime)
  target_sources(links_tests PRIVATE app/program.cpp)
  target_compile_definitions(links_tests PRIVATE FIELDCAST_PROGRAM="$<TARGET_FILE:fieldcast>"
    MOSQUITTO_PROGRAM="${MOSQUITTO}" POSTGRES_FOLDER="${postgres_folder}")
  add_dependencies(links_tests fieldcast)
endif()

add_test(NAME fmu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shipping/with_fmpy.sh ${PROJECT_BINARY_DIR}
         ${CMAKE_CURRENT_SOURCE_DIR}/shipping/fmu_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(fmu PROPERTIES SKIP_RETURN_CODE 77)
find_program(PYTHON3 python3 REQUIRED)
add_test(NAME fmu_elsewhere COMMAND ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/shipping/fmu_elsewhere_test.py
         ${PROJECT_BINARY_DIR})
add_test(NAME plugin COMMAND ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/plugin/plugin_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(plugin PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)
if(TARGET fieldcast_python)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/shipping/module_test.py)
  add_test(NAME python_plant COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/shipping/plant_test.py)
  add_test(NAME installation COMMAND ${Python_EXECUTABLE}
           ${CMAKE_CURRENT_SOURCE_DIR}/shipping/installation_test.py ${PROJECT_BINARY_DIR})
endif()

find_program(CHROMEDRIVER chromedriver)
set(names routes)
if(FIELDCAST_HAS_STUDIO AND CHROMEDRIVER)
  list(APPEND names browser)
endif()
if(Python_EXECUTABLE AND FIELDCAST_SERVER)
  foreach(name ${names})
    add_test(NAME studio_${name} COMMAND ${CMAKE_COMMAND} -E env FIELDCAST_PROGRAM=$<TARGET_FILE:fieldcast>
             ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/studio/${name}_test.py)
  endforeach()
endif()

fieldcast_tests(jobs fieldcast_jobs)
# cpp-httplib is the service's client, and has a CMake package or a pkg-config file.
find_package(OpenSSL REQUIRED COMPONENTS SSL)
find_package(httplib QUIET)
pkg_check_modules(httplib_pc IMPORTED_TARGET cpp-httplib)
if(FIELDCAST_SERVER AND (httplib_FOUND OR httplib_pc_FOUND))
  target_link_libraries(jobs_tests PRIVATE OpenSSL::SSL
    $<IF:$<BOOL:${httplib_FOUND}>,httplib::httplib,PkgConfig::httplib_pc>)
else()
  message(STATUS "The service's tests are left out: they need the server and cpp-httplib")
  set_source_files_properties(jobs/service_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
target_sources(jobs_tests PRIVATE app/program.cpp)
target_compile_definitions(jobs_tests PRIVATE FIELDCAST_PROGRAM="$<TARGET_FILE:fieldcast>")
add_dependencies(jobs_tests fieldcast)
# Each of these suites gets a cluster of its own, and is skipped without one.
set(suites Slurm SlurmFaults SlurmClock)
find_program(SCRONTAB scrontab)
if(SCRONTAB)
  list(APPEND suites SlurmCron)
endif()
foreach(suite ${suites})
  add_test(NAME ${suite} COMMAND ${PROJECT_SOURCE_DIR}/slurm/test-cluster $<TARGET_FILE:jobs_tests>
           --gtest_filter=${suite}.*)
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION SKIPPED)
endforeach()
add_test(NAME SlurmSite COMMAND ${PROJECT_SOURCE_DIR}/slurm/test-cluster --site $<TARGET_FILE:jobs_tests>
         --gtest_filter=SlurmSite.*)
set_tests_properties(SlurmSite PROPERTIES FAIL_REGULAR_EXPRESSION SKIPPED SKIP_RETURN_CODE 77)

set(docs ${CMAKE_CURRENT_SOURCE_DIR}/docs)
add_test(NAME manual COMMAND ${PYTHON3} -B ${docs}/manual_test.py $<TARGET_FILE:fieldcast>)
add_test(NAME audit COMMAND ${PYTHON3} -B ${CMAKE_CURRENT_SOURCE_DIR}/audit/audit_test.py $<TARGET_FILE:fieldcast>)
foreach(page tower oven own-geometry own-deck own-solver)
  set(python ${PYTHON3})
  if(page STREQUAL own-geometry)
    set(python ${CMAKE_CURRENT_SOURCE_DIR}/shipping/with_fmpy.sh ${PROJECT_BINARY_DIR})
  endif()
  add_test(NAME tutorial_${page} COMMAND ${python} -B ${docs}/tutorial_test.py $<TARGET_FILE:fieldcast>
           ${PROJECT_SOURCE_DIR}/docs/tutorials/${page}.md)
endforeach()
# It shares the FMU test's FMPy, which only one of them may install.
set_tests_properties(fmu tutorial_own-geometry PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK fmpy)
set_tests_properties(tutorial_own-solver PROPERTIES SKIP_RETURN_CODE 77)

get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES
  TIMEOUT 900 ENVIRONMENT "OPENBLAS_NUM_THREADS=1;OMPI_MCA_btl=self,vader;OMPI_MCA_mpi_yield_when_idle=1")
if(TARGET fieldcast_python)
  set_property(TEST python python_plant APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
# That tutorial's mesh is Gmsh's own choice.
file(STRINGS ${gmsh_INCLUDE_DIR}/gmsh.h same_gmsh REGEX "GMSH_API_VERSION \"4\\.8")
if(NOT same_gmsh)
  set_property(TEST tutorial_own-geometry APPEND PROPERTY ENVIRONMENT OTHER_GMSH=1)
endif()
if(FIELDCAST_SANITIZE)
  include(Sanitized.cmake)
endif()
