#!/bin/sh
# Usage: bench/fuzz/run.sh [TRIALS [SEED]]
# Fuzzes every reader at length, under the address and undefined-behaviour sanitizers.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/address

cmake -S "$root" -B "$build" -G Ninja -DFIELDCAST_SANITIZE=address,undefined
cmake --build "$build" --target fuzz_tests runtime_tests

export FIELDCAST_FUZZ_TRIALS="${1:-20000}" FIELDCAST_FUZZ_SEED="${2:-1}"
"$build/tests/fuzz_tests"
"$build/tests/runtime_tests" --gtest_filter='*FuzzedArtifact*'
