# A Helm 4 plugin. It runs the kubetrue on the PATH.
apiVersion: v1
type: postrenderer/v1
name: kubetrue
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: kubetrue
      args: [post-render]
