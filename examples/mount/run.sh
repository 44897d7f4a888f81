#!/usr/bin/env bash
# Ordinary tools on a mounted workspace, in a throwaway vault. It needs FUSE and the `mount` extra.
set -euo pipefail
notes=$(cd "$(dirname "$0")/../notes" && pwd)
scratch=$(mktemp -d)
unset MEMVAULT_URL MEMVAULT_TOKEN
export MEMVAULT_HOME=$scratch/home
trap 'cd /; memvault unmount && rm -r "$scratch"' EXIT

memvault mount shop --path "$scratch/shop" --memory-paths /ops/,/journal.md
eval "$(memvault grep --shell-function)"
cd "$scratch/shop"

cp -r "$notes/ops" "$notes/team" .
sed -i.old s/Fridays/Thursdays/ ops/deploy.md && rm ops/deploy.md.old
echo "The spare key to the office is with the baker next door." >draft
mv draft journal.md

echo "By meaning:"
grep "which days can we not deploy" ops
grep "locked out, who has a key" .
echo "With a flag, or in a pipe, it is the ordinary grep:"
grep -c Thursdays ops/deploy.md
grep baker journal.md | cut -c 1-13
echo "The profile:"
grep -F baker profile.md
