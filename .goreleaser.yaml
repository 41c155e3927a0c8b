version: 2
project_name: kubetrue
before:
  hooks:
    - packaging/completions
builds:
  - main: ./cmd/kubetrue
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    hooks:
      post:
        - '{{ if eq .Os "linux" }}go run ./packaging/image "{{ .Path }}" {{ .Arch }} dist/kubetrue_image_{{ .Arch }}.tar{{ else }}true{{ end }}'
archives:
  - files: [LICENSE, README.md, docs/*, completions/*, packaging/helm/*]
    format_overrides:
      - goos: windows
        formats: [zip]
nfpms:
  - formats: [deb]
    maintainer: The kubetrue authors
    description: Finds and repairs what the Kubernetes API server would refuse or misread.
    license: Apache-2.0
    section: utils
    contents:
      - {src: /usr/bin/kubetrue, dst: /usr/bin/kubectl-true, type: symlink}
      - {src: completions/kubetrue.bash, dst: /usr/share/bash-completion/completions/kubetrue}
      - {src: completions/kubetrue.zsh, dst: /usr/share/zsh/vendor-completions/_kubetrue}
      - {src: completions/kubetrue.fish, dst: /usr/share/fish/vendor_completions.d/kubetrue.fish}
      - {src: packaging/helm/plugin.yaml, dst: /usr/share/kubetrue/helm/plugin.yaml}
      - {src: LICENSE, dst: /usr/share/doc/kubetrue/copyright}
snapshot:
  version_template: "{{ incpatch .Version }}-snapshot"
