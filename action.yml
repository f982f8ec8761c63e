name: knockon check
description: Annotates a change with its untested lines and suspects, and can gate on its coverage

inputs:
  binary:
    description: The knockon to run, as a path or a name on PATH. By default it is built with Cargo
    default: ""
  base:
    description: The revision to compare with. By default the one that the event names
    default: ""
  coverage:
    description: Coverage reports, one a line. By default those in the usual places
    default: ""
  fail-under:
    description: Fail if less than this percentage of the changed lines is covered
    default: ""
  require:
    description: With `pass`, fail unless every selected test has passed. By default only a verdict of `fail` fails
    default: unknown
  working-directory:
    description: The folder to run in
    default: .

outputs:
  comment:
    description: The path of a Markdown file with the answer, for a pull request comment
    value: ${{ steps.check.outputs.comment }}

# Inputs reach the shell as variables only. In a script's text, a branch's name could run as code.
runs:
  using: composite
  steps:
    - name: Build knockon
      if: inputs.binary == ''
      shell: bash
      # Not the project's folder, whose rust-toolchain.toml may name an older Rust.
      working-directory: ${{ github.action_path }}
      run: |
        cargo install --locked --path crates/knockon --root "$RUNNER_TEMP/knockon"
        echo "$RUNNER_TEMP/knockon/bin" >>"$GITHUB_PATH"

    - name: Check the change
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BINARY: ${{ inputs.binary }}
        BASE: ${{ inputs.base }}
        COVERAGE: ${{ inputs.coverage }}
        FAIL_UNDER: ${{ inputs.fail-under }}
        REQUIRE: ${{ inputs.require }}
      run: |
        check=("${BINARY:-knockon}" check "--require=$REQUIRE")
        if [[ -n $BASE ]]; then check+=("--base=$BASE"); fi
        if [[ -n $FAIL_UNDER ]]; then check+=("--fail-under=$FAIL_UNDER"); fi
        while read -r report; do
          if [[ -n $report ]]; then check+=("--coverage=$report"); fi
        done <<<"${COVERAGE//$'\r'/}"

        # Status 1 is a failed gate or verdict, which still has an answer to show.
        comment=$(mktemp "$RUNNER_TEMP/knockon-comment.XXXXXX")
        "${check[@]}" --format markdown >"$comment" || { status=$?; ((status == 1)) || exit "$status"; }
        cat "$comment" >>"$GITHUB_STEP_SUMMARY"
        echo "comment=$comment" >>"$GITHUB_OUTPUT"
        "${check[@]}" --format github
