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
  cache:
    description: Keep the binary and the results of renders in GitHub's cache. `false` builds and renders anew in each job.
    default: "true"
outputs:
  markdown-file:
    description: For `diff`, a file with the summary, which fits into a comment.
    value: ${{ steps.kubetrue.outputs.markdown-file }}
runs:
  using: composite
  steps:
    - name: Hash kubetrue's sources
      id: keys
      shell: bash
      env:
        JOB: ${{ inputs.mode }} ${{ inputs.kube-version }} ${{ inputs.args }} ${{ inputs.paths }}
      # A tag moves, and the runner's copy has no .git to name its commit. The binary may need the C library of the runner's image.
      run: |
        if command -v sha256sum >/dev/null; then sum=(sha256sum); else sum=(shasum -a 256); fi
        cd "$GITHUB_ACTION_PATH"
        sources=$(
          find action.yml go.mod go.sum cmd internal transport -name testdata -prune -o -type f ! -name '*_test.go' -exec "${sum[@]}" {} + |
            LC_ALL=C sort | "${sum[@]}" | cut -c-32
        )
        build=$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-own}-$sources
        {
          echo "binary=$RUNNER_TEMP/kubetrue-$sources/kubetrue"
          echo "binary-key=kubetrue-binary-$build"
          echo "results-key=kubetrue-results-$build-$("${sum[@]}" <<<"$JOB" | cut -c-16)-"
        } >>"$GITHUB_OUTPUT"
    - name: Restore kubetrue
      id: binary
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.keys.outputs.binary }}
        key: ${{ steps.keys.outputs.binary-key }}
    - name: Build kubetrue
      shell: bash
      env:
        BINARY: ${{ steps.keys.outputs.binary }}
      # The runner's Go fetches the toolchain that go.mod asks for. The job's own go.work, flags and target are not for this build.
      run: |
        if "$BINARY" --version 2>/dev/null; then exit; fi
        rm -f "$BINARY"
        cd "$GITHUB_ACTION_PATH"
        GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -ldflags=-w -o "$BINARY" ./cmd/kubetrue
    # actions/cache would save only at the end of a job that passes.
    - name: Keep kubetrue
      if: inputs.cache == 'true' && steps.binary.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.keys.outputs.binary }}
        key: ${{ steps.keys.outputs.binary-key }}
    # Only the results are kept, which are encrypted. Downloads may be private, and a fork's pull request can read the cache.
    - name: Restore the results
      id: results
      if: inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/kubetrue-cache/kubetrue/results
        key: ${{ steps.keys.outputs.results-key }}
        restore-keys: ${{ steps.keys.outputs.results-key }}
    - name: Run kubetrue
      id: kubetrue
      shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        BINARY: ${{ steps.keys.outputs.binary }}
        CACHE: ${{ inputs.cache }}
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

        if [ "$CACHE" = true ]; then export XDG_CACHE_HOME=$RUNNER_TEMP/kubetrue-cache; fi
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"${PATHS:-.}"
        run() {
          # shellcheck disable=SC2086
          "$BINARY" "$@" --output github --kube-version "$KUBE_VERSION" $ARGS -- "${paths[@]}"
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
    - name: Drop old results
      id: pruned
      if: ${{ !cancelled() && inputs.cache == 'true' }}
      shell: bash
      env:
        KEY: ${{ steps.keys.outputs.results-key }}
      # kubetrue touches each entry that it uses. The key has their names, so that a run which adds none uploads nothing.
      run: |
        cd "$RUNNER_TEMP/kubetrue-cache/kubetrue/results" 2>/dev/null || exit 0
        find . -type f -mtime +6 -delete
        echo "key=$KEY$(find . -type f | LC_ALL=C sort | cksum | tr ' ' -)" >>"$GITHUB_OUTPUT"
    - name: Keep the results
      if: ${{ !cancelled() && steps.pruned.outputs.key != '' && steps.pruned.outputs.key != steps.results.outputs.cache-matched-key }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/kubetrue-cache/kubetrue/results
        key: ${{ steps.pruned.outputs.key }}
