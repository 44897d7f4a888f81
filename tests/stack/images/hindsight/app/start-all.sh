#!/bin/bash
# Starts PostgreSQL and Hindsight as the official image would, but for the control plane, which has no package.
set -euo pipefail
data=$HOME/.pg0/data
if [[ ! -d $data ]]; then
  rm -rf "$data.new"
  initdb --pgdata "$data.new" --username hindsight --auth trust --encoding UTF8 --no-sync
  mv "$data.new" "$data"
fi
rm -f "$data/postmaster.pid" # A new container reuses process ids.
trap 'kill $(jobs -p); wait' TERM
postgres -D "$data" -h 127.0.0.1 -k '' &
until pg_isready --quiet --host 127.0.0.1; do sleep 0.2; done
HINDSIGHT_API_DATABASE_URL=postgresql://hindsight@127.0.0.1/postgres hindsight-api --host 0.0.0.0 &
wait -n
