name: whyred
description: Runs a script and says why it failed, or comments on the pull request of a workflow that has ended.

inputs:
  run:
    description: The script, which bash runs. Without one, in a workflow_run job, the action comments on that run's pull request.
    required: false
  token:
    description: The token for that comment.
    default: ${{ github.token }}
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
        INPUT_TOKEN: ${{ inputs.run == '' && inputs.token || '' }}
        HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
