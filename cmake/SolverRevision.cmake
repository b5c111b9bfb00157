# Writes OUTPUT, a header with a digest of the code in SOURCES. It is part of every result's key, so
# results of a changed solver are never mixed with older ones. Only lines that are wholly comments
# are left out: they cannot change a result, and a rerun can cost a cluster's day.
foreach(source ${SOURCES})
  file(READ ${source} code)
  string(REGEX REPLACE "\n *//[^\n]*" "" code "\n${code}")
  string(SHA256 digest "${code}")
  list(APPEND digests ${digest})
endforeach()
list(SORT digests)
string(SHA256 revision "${digests}")
string(SUBSTRING ${revision} 0 16 revision)
file(WRITE ${OUTPUT} "#define FIELDCAST_SOLVER_REVISION \"${revision}\"\n")
