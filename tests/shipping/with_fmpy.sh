#!/usr/bin/env bash
# with_fmpy.sh BUILD ARGUMENTS...: runs a Python that has FMPy: $FMPY_PYTHON, or one from conda-forge,
# as Debian 12 has none. Without either the test is skipped, except in CI.
set -euo pipefail
tools=$1/fmpy
shift

if [[ -z ${FMPY_PYTHON:-} && ! -x $tools/bin/python ]]; then
  if ! command -v micromamba >/dev/null && [[ -z ${CI:-} ]]; then
    echo "Set FMPY_PYTHON to a Python with FMPy, or install micromamba." >&2
    exit 77
  fi
  micromamba create --yes --quiet --prefix "$tools" --channel conda-forge fmpy-base=0.3.20
fi
exec "${FMPY_PYTHON:-$tools/bin/python}" "$@"
