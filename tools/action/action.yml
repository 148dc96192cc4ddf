name: regtrim check
description: Fails if a CUDA kernel loses occupancy, spills more or breaks its budget. Needs no GPU.

inputs:
  build-directory:
    description: The directory that holds compile_commands.json
    required: false
  baseline:
    description: The baseline file, if not the default
    required: false
  base:
    description: A git revision to compare with, in place of a baseline. It must have been fetched
    required: false
  suggest:
    description: Whether to look for a patch that wins back a regression
    default: "true"
  arguments:
    description: More arguments for regtrim check, one on each line and without quotes
    required: false
  program:
    description: The regtrim to run. By default the one on PATH, or else it is built from this checkout
    required: false
  working-directory:
    description: Where to run
    default: .

outputs:
  status:
    description: passed, failed or undecided
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of the SARIF file
    value: ${{ steps.check.outputs.sarif }}
  markdown:
    description: The path of the table for a pull request
    value: ${{ steps.check.outputs.markdown }}
  patch:
    description: The path of the suggested patch, which is empty if there is none
    value: ${{ steps.check.outputs.patch }}

runs:
  using: composite
  steps:
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, never as text for a shell.
      env:
        REGTRIM_BUILD_DIRECTORY: ${{ inputs.build-directory }}
        REGTRIM_BASELINE: ${{ inputs.baseline }}
        REGTRIM_BASE: ${{ inputs.base }}
        REGTRIM_SUGGEST: ${{ inputs.suggest }}
        REGTRIM_ARGUMENTS: ${{ inputs.arguments }}
        REGTRIM_PROGRAM: ${{ inputs.program }}
      run: '"$GITHUB_ACTION_PATH/check.sh"'
