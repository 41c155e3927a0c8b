apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [web.yaml]
namePrefix: prod-
namespace: default
commonAnnotations:
  team: shop
  tier: front
images:
  - name: nginx
    newTag: "2"
configMapGenerator:
- name: web
  envs: [web.env]
  literals:
  - "VERSION=1.10"
  - "HINT=usage: web"
- name: more
  literals: ["A=a"]
patchesStrategicMerge:
- replicas.yaml
patches:
- path: replicas.yaml # as in version 1
- patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec: {minReadySeconds: 5}
- target:
    group: apps
    version: v1
    kind: Deployment
  patch: |
    - op: add
      path: /spec/paused
      value: true
