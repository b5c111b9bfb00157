#!/bin/sh
# Usage: bench/kernels/run.sh [KOKKOS_PREFIX [NODES_ALONG_AN_EDGE]]
# Builds the heat kernels against that installed Kokkos, or the system's, checks them, and times them.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/kernels-$(printf %s "${1-}" | cksum | cut -d' ' -f1)

cmake -S "$root/bench/kernels" -B "$build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS=-march=native \
  -DCMAKE_CXX_EXTENSIONS=OFF ${1:+"-DKokkos_ROOT=$1"} >&2
cmake --build "$build" --target time-kernels >&2
"$build/time-kernels" "${2:-100}"
