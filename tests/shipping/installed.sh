#!/usr/bin/env bash
# installed.sh BUILD: installs the runtime, and builds and runs a C program against it elsewhere.
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --component runtime --prefix "$scratch/first"
mv "$scratch/first" "$scratch/prefix"
cp -r "$tests/shipping/consumer" "$tests/runtime/stored/format1-exact.fcast" "$scratch"
cd "$scratch"
cmake -S consumer -B build -G Ninja -DCMAKE_PREFIX_PATH="$scratch/prefix"
cmake --build build --verbose | tee needs
ldd build/predict | tee -a needs
if grep -iE "lib(mpi|petsc|slepc|deal|gmsh)|-l(mpi|petsc)|$(dirname "$tests")/" needs; then
  echo "The program needs the field solver, or the checkout." >&2
  exit 1
fi
build/predict format1-exact.fcast 0.2 4 | grep -x 'y = 1.0540399'
build/predict format1-exact.fcast 0.2 400 | grep 'refused: input b is 400'
