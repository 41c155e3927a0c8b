apiVersion: kustomize.config.k8s.io/v1
kind: kustomization
resources: web.yaml
name_prefix: prod-
namespace: [default]
commonAnnotations:
- team: shop
- tier: front
images:
  name: nginx
  newTag: "2"
configMapGenerator:
- name: web
  env: [web.env]
  literals:
  - VERSION: 1.10
  - HINT=usage: web
- name: more
  literals:
    A: a
patchesStrategicMerge:
- path: replicas.yaml
patches:
- replicas.yaml # as in version 1
- |-
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: {minReadySeconds: 5}
- target:
    apiVersion: apps/v1
    kind: Deployment
  patch:
  - op: add
    path: /spec/paused
    value: true
