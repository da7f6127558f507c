#!/usr/bin/env bash
# Usage: npm/pack.sh FOLDER
# Packs the release archives in FOLDER (oas-extract-TARGET.tar.gz) into an npm tarball beside them.
set -euo pipefail

folder=$(cd "$1" && pwd)
repository=$(cd "$(dirname "$0")/.." && pwd)
package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT

cp "$repository"/{npm/package.json,npm/launch.js,README.md,LICENSE} "$package"
for archive in "$folder"/oas-extract-*.tar.gz; do
  target=$(basename "$archive" .tar.gz)
  place=$package/binaries/${target#oas-extract-}
  mkdir -p "$place"
  tar -xzf "$archive" -C "$place"
done

cd "$package"
npm pkg set "version=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$repository/Cargo.toml")"
npm pack --silent --pack-destination "$folder"
