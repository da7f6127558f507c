name: oas-extract
description: Write or check the OpenAPI document of a Medusa, Express, Fastify, Hono, NestJS or Next.js backend, and show what a change does to its API

inputs:
  project:
    description: The backend's folder, or the root of its monorepo
    default: .
  output:
    description: The folder of the document and the records. By default, openapi in the project
    default: ""
  base:
    description: Where core's routes come from (auto, published, package or none). By default, as configured
    default: ""
  check:
    description: Write nothing, and fail where the committed files are stale
    default: "false"
  strict:
    description: Fail on any warning that is not silenced
    default: "false"
  diff:
    description: A Git revision. The changes since then go into the job summary
    default: ""
  fail-on:
    description: With diff, fail on a change that is at least this grave (exposing, breaking, lost-coverage or any)
    default: ""
  calls:
    description: Check the repository's calls to the backend, and fail on one that cannot succeed
    default: "false"

outputs:
  document:
    description: The path of the OpenAPI document
    value: ${{ steps.extract.outputs.document }}
  records:
    description: The path of the search records
    value: ${{ steps.extract.outputs.records }}
  operations:
    description: How many operations the document has
    value: ${{ steps.extract.outputs.operations }}
  custom-operations:
    description: How many of those are the project's own
    value: ${{ steps.extract.outputs.custom-operations }}
  warnings:
    description: How many warnings there were
    value: ${{ steps.extract.outputs.warnings }}
  changed:
    description: Whether the files on disk differed (true or false)
    value: ${{ steps.extract.outputs.changed }}
  breaking-changes:
    description: With diff, how many changes break callers
    value: ${{ steps.extract.outputs.breaking-changes }}
  call-findings:
    description: With calls, how many findings there were
    value: ${{ steps.extract.outputs.call-findings }}

runs:
  using: composite
  steps:
    - name: Install oas-extract
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"

    - name: Restore the cache
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/oas-extract/cache
        key: oas-extract-${{ runner.os }}-
        restore-keys: oas-extract-${{ runner.os }}-

    - name: Extract
      id: extract
      shell: bash
      env:
        INPUT_PROJECT: ${{ inputs.project }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_CALLS: ${{ inputs.calls }}
      run: bash "$GITHUB_ACTION_PATH/action/extract.sh"

    - name: Save the cache
      if: always() && steps.extract.outputs.cache-key && steps.extract.outputs.cache-key != steps.restore.outputs.cache-matched-key
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/oas-extract/cache
        key: ${{ steps.extract.outputs.cache-key }}
