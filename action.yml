name: kubetrue
description: Annotate what the Kubernetes API server would refuse or misread.
inputs:
  paths:
    description: Files and folders to check, one to a line.
    default: .
  kube-version:
    description: Kubernetes version to check against. The default is that of .kubetrue.yaml, or the newest known.
    default: ""
  args:
    description: More flags for kubetrue check, parted by white space.
    default: ""
runs:
  using: composite
  steps:
    - name: Build kubetrue
      shell: bash
      # The runner's Go fetches the toolchain that go.mod asks for. The job's own go.work, flags and target are not for this build.
      run: |
        cd "$GITHUB_ACTION_PATH"
        GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$RUNNER_TEMP/kubetrue" ./cmd/kubetrue
    - name: Check
      shell: bash
      # Inputs go through the environment, so that none is read as shell code.
      env:
        PATHS: ${{ inputs.paths }}
        KUBE_VERSION: ${{ inputs.kube-version }}
        ARGS: ${{ inputs.args }}
      run: |
        set -f
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<<"${PATHS:-.}"
        # shellcheck disable=SC2086
        "$RUNNER_TEMP/kubetrue" check --output github --kube-version "$KUBE_VERSION" $ARGS -- "${paths[@]}"
