name: kubetrue
description: Annotate what the Kubernetes API server would refuse or misread, or show what a pull request does to the clusters.
inputs:
  mode:
    description: "`check` annotates all findings. `diff` writes what changes in the clusters to the job's summary, and annotates the new findings."
    default: check
  since:
    description: For `diff`, the commit to compare with. The default is the base of the pull request.
    default: ""
  paths:
    description: Files and folders to check, one to a line.
    default: .
  kube-version:
    description: Kubernetes version to check against. The default is that of .kubetrue.yaml, or the newest known.
    default: ""
  args:
    description: More flags for kubetrue check or kubetrue diff, parted by white space.
    default: ""
outputs:
  markdown-file:
    description: For `diff`, a file with the summary, which fits into a comment.
    value: ${{ steps.kubetrue.outputs.markdown-file }}
runs:
  using: composite
  steps:
    - name: Build kubetrue
      shell: bash
      # The runner's Go fetches the toolchain that go.mod asks for. The job's own go.work, flags and target are not for this build.
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$RUNNER_TEMP/kubetrue" ./cmd/kubetrue
    - name: Run kubetrue
      id: kubetrue
      shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        MODE: ${{ inputs.mode }}
        SINCE: ${{ inputs.since }}
        PATHS: ${{ inputs.paths }}
        KUBE_VERSION: ${{ inputs.kube-version }}
        ARGS: ${{ inputs.args }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        set -f
        fail() { echo "::error::$1"; exit 2; }
        has() { git rev-parse --quiet --verify --end-of-options "$1^{commit}" >/dev/null; }
        is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }
        fetch() {
          git fetch --quiet --no-tags --no-recurse-submodules "$@" ||
            fail "The commit to compare with could not be fetched. Check its name, or give actions/checkout 'fetch-depth: 0'."
        }

        find_base() {
          [ -n "$PULL_BASE" ] || fail "This is no pull request, so 'mode: diff' needs 'since'."
          # A shallow checkout hides a commit's parents, but its text has them.
          read -r first second _ <<<"$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
          if [ "$second" = "$PULL_HEAD" ]; then
            # GitHub's merge commit has all that the base has gained, which the event's base may lack.
            SINCE=$first
            return
          fi
          # The branch itself lacks those gains, so it is compared with the commit where it has left the base.
          if is_shallow; then
            fetch --unshallow origin "$PULL_BASE" "$(git rev-parse HEAD)"
          elif ! has "$PULL_BASE"; then
            fetch origin "$PULL_BASE"
          fi
          git merge-base --is-ancestor "$PULL_HEAD" HEAD 2>/dev/null || fail "The checkout does not have the pull request. Check that out, or give 'since'."
          SINCE=$(git merge-base "$PULL_BASE" HEAD) || fail "The pull request shares no commit with its base. Give 'since'."
        }

        fetch_since() {
          if is_shallow; then depth=--depth=1; else depth=; fi
          fetch $depth -- origin "${SINCE#origin/}"
          SINCE=$(git rev-parse FETCH_HEAD)
        }

        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"${PATHS:-.}"
        run() {
          # shellcheck disable=SC2086
          "$RUNNER_TEMP/kubetrue" "$@" --output github --kube-version "$KUBE_VERSION" $ARGS -- "${paths[@]}"
        }

        case "${MODE:-check}" in
          check) run check ;;
          diff)
            [ -n "$SINCE" ] || find_base
            has "$SINCE" || fetch_since
            # Later steps cannot read this one's summary, so a file of ours has it too.
            markdown=$(mktemp "$RUNNER_TEMP/kubetrue-diff.XXXXXX")
            status=0
            run diff --since "$SINCE" --summary "$markdown" || status=$?
            if [ -s "$markdown" ]; then
              cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
              echo "markdown-file=$markdown" >>"$GITHUB_OUTPUT"
            fi
            exit "$status"
            ;;
          *) fail "'mode' is check or diff." ;;
        esac
