#!/usr/bin/env bash
# Installs the plugin into the real DSH 0.2 by the documented command, from a git URL, and uses it with no Node on the PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export DSH_VERSION=0.2 XDG_STATE_HOME=$scratch/state REAL_DSH_PATH=$scratch/no-programs
harness=$checkout/test/real-dsh/harness/real-dsh

install=$(grep -m1 'dsh plugin .* add .*npm pack' "$checkout/README.md")
# The harness adds `--profile web` itself.
dsh() { "$harness" plugin "$scratch/root" "${@:4}"; }
URL=file://$checkout
eval "$install" >/dev/null

session=$("$harness" call root session.create "{\"cwd\": \"$scratch\"}" | jq -r .sessionId)
"$harness" prompt root "$session" Hello >/dev/null
"$harness" command root "$session" "/pack sync $scratch/repository" | grep -F 'Last backup'
node "$checkout/bin/dsh-pack.cjs" verify repository --deep
