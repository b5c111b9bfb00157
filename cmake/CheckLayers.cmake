# cmake -P cmake/CheckLayers.cmake, from the root after a build: fails if a folder includes from one
# that it may not use, or if the light program links a heavy library.

cmake_minimum_required(VERSION 3.22)

# What each folder may use beside itself. app/ may use all.
set(core_uses "")
set(runtime_uses core)
set(fem_uses core)
set(surrogate_uses core runtime)
set(campaign_uses core runtime surrogate)
set(rom_uses core runtime surrogate fem)
set(updating_uses ${rom_uses} rom)
set(fatigue_uses ${rom_uses} rom)
set(jobs_uses core runtime)
set(twin_uses core runtime)

foreach(folder core runtime fem surrogate campaign rom updating fatigue jobs twin)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_SOURCE_DIR} ${folder}/*.cpp ${folder}/*.hpp)
  foreach(source ${sources})
    set(allowed ${folder} ${${folder}_uses})
    if(source MATCHES "^fem/kernels/")
      set(allowed fem/kernels)
    endif()
    list(JOIN allowed "|" allowed)
    file(STRINGS ${source} faults REGEX "^#include \"")
    list(FILTER faults EXCLUDE REGEX "\"(${allowed})/")
    file(STRINGS ${source} world REGEX "MPI_COMM_WORLD")
    if(faults OR world)
      message(SEND_ERROR "${source} may not use: ${faults} ${world}")
    endif()
  endforeach()
endforeach()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES build/bin/fieldcast RESOLVED_DEPENDENCIES_VAR heavy)
list(FILTER heavy INCLUDE REGEX "mpi|deal|petsc|gmsh|odbc|paho")
if(heavy)
  message(SEND_ERROR "fieldcast must stay light, but links ${heavy}")
endif()
