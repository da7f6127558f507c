#!/usr/bin/env bash
# Runs the extraction, the diff and the check of calls, and exits with the gravest of their statuses.
set -euo pipefail

export OAS_EXTRACT_CACHE_DIR=$RUNNER_TEMP/oas-extract/cache

fail() {
  echo "::error title=oas-extract::$1"
  exit 2
}

# A typing error must not turn a check off.
is_on() {
  [[ $2 == true || $2 == false ]] || fail "the input $1 must be true or false"
  [[ $2 == true ]]
}

# Messages quote the project's files, and the runner must not take a line of those for a command.
exec 3>&1
run() {
  local status=0 messages=$RUNNER_TEMP/oas-extract/messages token
  oas-extract "$@" 2>"$messages" || status=$?
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  printf '::stop-commands::%s\n%s\n::%s::\n' "$token" "$(<"$messages")" "$token" >&3
  return "$status"
}

# The commit of the input `diff`. A checkout holds one commit by default, so it may need fetching.
diff_commit() (
  cd -- "$INPUT_PROJECT"
  git rev-parse --quiet --verify --end-of-options "$INPUT_DIFF^{commit}" && exit
  fetch=(git fetch --quiet --no-tags)
  if [[ $(git rev-parse --is-shallow-repository) == true ]]; then fetch+=(--depth=1); fi
  "${fetch[@]}" --end-of-options origin "${INPUT_DIFF#origin/}" && git rev-parse FETCH_HEAD
)

[[ -z $INPUT_FAIL_ON || -n $INPUT_DIFF ]] || fail "the input fail-on needs the input diff"
shared=(${INPUT_OUTPUT:+"--out=$INPUT_OUTPUT"} ${INPUT_BASE:+"--base=$INPUT_BASE"} -- "$INPUT_PROJECT")
flags=(--github)
if is_on check "$INPUT_CHECK"; then flags+=(--check); fi
if is_on strict "$INPUT_STRICT"; then flags+=(--strict); fi

status=0
# With a diff, the summary has only the new warnings, below the changes.
all_warnings=$GITHUB_STEP_SUMMARY
if [[ -n $INPUT_DIFF ]]; then all_warnings=$RUNNER_TEMP/oas-extract/warnings.md; fi
GITHUB_STEP_SUMMARY=$all_warnings run "${flags[@]}" "${shared[@]}" || status=$?

if [[ -n $INPUT_DIFF && $status -lt 2 ]]; then
  commit=$(diff_commit) || fail "cannot find or fetch the revision in the input diff"
  changes=$(run diff --since="$commit" --format=markdown --warnings \
    ${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"} "${shared[@]}") || status=$?
  if [[ $status -lt 2 ]]; then
    printf '## API changes\n\n%s\n' "$changes" >>"$GITHUB_STEP_SUMMARY"
    breaking=$(awk -F '[()]' '/^### (Exposing|Breaking) \(/ { sum += $2 } END { print sum + 0 }' <<<"$changes")
    echo "breaking-changes=$breaking" >>"$GITHUB_OUTPUT"
  fi
fi

if is_on calls "$INPUT_CALLS" && [[ $status -lt 2 ]]; then
  run calls --format=github -- "$INPUT_PROJECT" || status=$?
fi

# The key changes only when something new has been downloaded.
if [[ -d $OAS_EXTRACT_CACHE_DIR ]]; then
  contents=$(cd "$OAS_EXTRACT_CACHE_DIR" && find . -maxdepth 5 | sort | cksum | tr ' ' -)
  echo "cache-key=oas-extract-$RUNNER_OS-$contents" >>"$GITHUB_OUTPUT"
fi
exit "$status"
