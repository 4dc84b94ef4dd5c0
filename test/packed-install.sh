#!/usr/bin/env bash
# Installs the package outside the checkout, from `npm pack`, from a git URL and by the README's command, and uses it.
# It runs on whichever Node is first on the PATH.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

(cd "$checkout" && npm pack --silent --pack-destination "$scratch" >/dev/null)
for source in "$scratch"/dsh-pack-*.tgz "git+file://$checkout"; do
  cd "$(mktemp -d "$scratch/use.XXXXXX")"
  echo '{}' >package.json
  npm install --silent --no-audit --no-fund "$source"
  pack=node_modules/.bin/dsh-pack
  $pack export --all -o all.dshpack --root "$checkout/fixtures/sample-root"
  $pack restore all.dshpack --root root --map 'C:\Users\you=./projects' --mkdir
  $pack backup repository --root root
  $pack verify repository --deep
  $pack schedule install repository --root root --print | grep -F 'node_modules/dsh-pack/bin/dsh-pack.cjs' >/dev/null
  cat >use.mts <<'SCRIPT'
import { listSessions, type SessionInfo } from 'dsh-pack'
const sessions: SessionInfo[] = (await listSessions({ root: 'root' })).sessions
if (sessions.length !== 4) throw new Error('the library found the wrong sessions')
SCRIPT
  "$checkout/node_modules/.bin/tsc" --strict --module nodenext --typeRoots "$checkout/node_modules/@types" --types node use.mts
  node use.mjs
  echo "$source works on Node $(node --version)"
done

# The README's global install has to outlive the clone.
install=$(grep -m1 'npm install -g' "$checkout/README.md")
grep -qxF "$install" "$checkout/README.zh.md"
git clone --quiet "$checkout" "$scratch/clone"
(cd "$scratch/clone" && npm_config_prefix=$scratch/global npm_config_loglevel=error bash -c "$install" >/dev/null)
cd "$scratch"
rm -rf clone
global/bin/dsh-pack export --all -o global.dshpack --root "$checkout/fixtures/sample-root"
global/bin/dsh-pack verify global.dshpack --deep
echo "$install works on Node $(node --version)"
