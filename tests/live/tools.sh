# shellcheck shell=bash
# Puts Node 22.22 or newer on PATH, and has the functions that install other tools where they are missing.
# Expects $repo to be the repository's root.

tools="$repo/target/tools"

from_conda_forge() {
  if ! command -v micromamba >/dev/null; then
    echo "The live suite needs $2. Install it, or install micromamba and run again." >&2
    exit 2
  fi
  micromamba create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "$2"
}

has_node() {
  node -e 'const [a, b] = process.versions.node.split("."); process.exit(a > 22 || (a == 22 && b >= 22) ? 0 : 1)' 2>/dev/null
}

find_postgres() {
  local folder
  for folder in "$tools/postgres/bin" /usr/lib/postgresql/*/bin; do
    if [ -x "$folder/initdb" ]; then PATH="$PATH:$folder"; fi
  done
  command -v initdb >/dev/null
}

# Installs a folder's lockfile, unless that very lockfile is installed.
install_packages() {
  if ! cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json"; then
    (cd "$1" && npm ci --no-audit --no-fund --ignore-scripts --loglevel=error)
    cp "$1/package-lock.json" "$1/node_modules/.installed-lock.json"
  fi
}

if ! has_node; then
  PATH="$tools/node/bin:$PATH"
  has_node || from_conda_forge node "nodejs>=22.22,<23"
fi

# Puts PostgreSQL's programs on PATH.
install_postgres() {
  if find_postgres; then return; fi
  # Root runs PostgreSQL as nobody, who may not be able to read this checkout.
  if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes postgresql
  else
    from_conda_forge postgres postgresql
  fi
  find_postgres
}

# Puts the generators that come from PyPI on PATH, with the Java that one of them needs.
install_generators() {
  PATH="$tools/generators/bin:$PATH:$tools/java/bin"
  command -v java >/dev/null || from_conda_forge java openjdk
  if ! cmp -s "$1" "$tools/generators/requirements.txt"; then
    python3 -m venv --clear "$tools/generators"
    "$tools/generators/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
    cp "$1" "$tools/generators/requirements.txt"
  fi
}
