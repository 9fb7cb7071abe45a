name: whyred
description: Runs a script, and says why it failed in the job's summary and annotations.

inputs:
  run:
    description: The script, which bash runs.
    required: true
  base:
    description: The address of a whyred page, for a link in the summary.
    required: false

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/script/action"'
      env:
        INPUT_RUN: ${{ inputs.run }}
        INPUT_BASE: ${{ inputs.base }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
