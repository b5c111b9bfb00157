#!/usr/bin/env bash
# A twin of the oven meets thicker bars than it knows, and has itself retrained. Run this in an empty
# folder, with fieldcast on the PATH. See docs/retraining.md.
set -euo pipefail
study=$(cd "$(dirname "$0")" && pwd)/line.toml
export FIELDCAST_STORE=$PWD/store

fieldcast run "$study" --dir line.run

cat >policy.toml <<END
study = "$study"
folder = "line.run"
window = 10
share = 0.4
most_points = 40
limits.diameter = [0.09, 0.12]
END

bars() { printf '{"diameter": %s, "speed": 0.04}\n' "$@"; }
plant() {
  bars 0.1 0.102 0.104
  bars 0.110 0.111 0.112 0.113
  until grep -qE 'is loaded|warning|error' twin.log; do
    bars 0.1
    sleep 0.2
  done
  bars 0.110 0.111 0.112 0.113
}

: >twin.log
plant | fieldcast simulate line --stream - --retrain policy.toml --records bars.csv \
  --provenance run.json 2>twin.log
cat twin.log

echo "The field model, for the last bar:"
fieldcast solve "$study" --set diameter=0.113
fieldcast reproduce run.json
