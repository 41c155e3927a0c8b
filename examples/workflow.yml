# A GitHub workflow, for a repository that has kubetrue as a submodule in tools/kubetrue.
name: manifests
on:
  pull_request:
  push:
    branches: [main] # fills the cache that pull requests start from
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./tools/kubetrue
        with:
          paths: deploy
          kube-version: "1.34"
