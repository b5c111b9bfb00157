# Writes OUTPUT, a header with a digest of the solver's sources. It is part of every result's key,
# so results of a changed solver are never mixed with older ones.
file(GLOB_RECURSE sources ${ROOT}/fem/*.cpp ${ROOT}/fem/*.hpp)
list(SORT sources)
foreach(source ${sources})
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 revision "${digests}")
string(SUBSTRING ${revision} 0 16 revision)
file(WRITE ${OUTPUT} "#define FIELDCAST_SOLVER_REVISION \"${revision}\"\n")
