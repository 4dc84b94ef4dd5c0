#!/usr/bin/env bash
# A nightly job of 0.1.0 names the Node that installed it. Given such a Node, the built command says what to do.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0
"$1" "$checkout/bin/dsh-pack.cjs" backup "$scratch/repository" --root "$checkout/fixtures/sample-root" --json --lang en \
  >"$scratch/result.json" 2>"$scratch/errors" || status=$?
[ $status = 1 ]
[ "$(jq -r .error.code "$scratch/result.json")" = old-node ]
grep -F 'Install Node 26.' "$scratch/errors"
[ ! -e "$scratch/repository" ]
