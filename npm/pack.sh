#!/usr/bin/env bash
# Usage: npm/pack.sh FOLDER [OUT]
# Packs the release archives in FOLDER (oas-extract-TARGET.tar.gz) into one npm tarball beside them.
# With OUT, packs for a registry instead: the launcher into OUT, and each binary into OUT/platforms.
set -euo pipefail

# Node's name for each system, and Rust's.
systems=(
  linux-x64:x86_64-unknown-linux-musl
  linux-arm64:aarch64-unknown-linux-musl
  darwin-x64:x86_64-apple-darwin
  darwin-arm64:aarch64-apple-darwin
  win32-x64:x86_64-pc-windows-msvc
)

fail() {
  echo "error: $1" >&2
  exit 2
}

[[ -d ${1:-} ]] || fail "usage: npm/pack.sh FOLDER [OUT]"
folder=$1 out=${2:-}
repository=$(cd "$(dirname "$0")/.." && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

version=$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$repository/Cargo.toml")
shared=("version=$version")
# A registry takes a provenance statement only from the repository that the package names.
if [[ -n ${GITHUB_REPOSITORY:-} ]]; then
  shared+=(repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git")
fi

# Usage: pack PACKAGE DESTINATION FIELD=VALUE...
pack() {
  cp "$repository/LICENSE" "$1"
  mkdir -p "$2"
  (cd "$1" && npm pkg set "${shared[@]}" "${@:3}")
  npm pack --silent --pack-destination "$2" "$1"
}

mkdir "$stage/launcher"
cp "$repository"/{npm/package.json,npm/launch.js,README.md} "$stage/launcher"
fields=()
for entry in "${systems[@]}"; do
  system=${entry%:*} archive=$folder/oas-extract-${entry#*:}.tar.gz
  if [[ ! -f $archive ]]; then
    # A published version cannot be completed later.
    [[ -z $out ]] || fail "a registry needs every system's binary, and $archive is missing"
    continue
  fi
  binary=oas-extract
  if [[ $system == win32-* ]]; then binary+=.exe; fi
  package=$stage/$system
  mkdir "$package"
  tar -xzf "$archive" -C "$package" "$binary"

  if [[ -n $out ]]; then
    name=@oas-extract/$system
    echo '{ "license": "MIT", "preferUnplugged": true }' >"$package/package.json"
    pack "$package" "$out/platforms" "name=$name" "description=The binary of oas-extract for $system" \
      "os[]=${system%-*}" "cpu[]=${system#*-}"
    fields+=("optionalDependencies.$name=$version" "binaries.$system=$name/$binary")
  else
    mkdir -p "$stage/launcher/binaries"
    mv "$package" "$stage/launcher/binaries"
    fields+=("binaries.$system=./binaries/$system/$binary")
  fi
done

[[ ${#fields[@]} != 0 ]] || fail "$folder has no oas-extract-TARGET.tar.gz for any of: ${systems[*]#*:}"
pack "$stage/launcher" "${out:-$folder}" "${fields[@]}"
