#!/usr/bin/env bash
# Usage: npm/publish.sh FOLDER [OPTION...]
# Publishes the release archives in FOLDER to npm's configured registry. The options go to `npm publish`.
set -euo pipefail

packages=$(mktemp -d)
trap 'rm -rf "$packages"' EXIT
"$(dirname "$0")/pack.sh" "${1:-}" "$packages"

# The launcher goes last: npm skips an optional dependency that it cannot find, and says nothing.
for tarball in "$packages"/platforms/*.tgz "$packages"/*.tgz; do
  release=$(tar -xzOf "$tarball" package/package.json |
    node -p 'const { name, version } = JSON.parse(fs.readFileSync(0)); name + "@" + version')
  if [[ -n $(npm view --silent "$release" version "${@:2}") ]]; then
    echo "$release is published already"
    continue
  fi
  tag=latest
  if [[ ${release##*@} == *-* ]]; then tag=next; fi
  npm publish "$tarball" --access public --tag "$tag" "${@:2}"
done
