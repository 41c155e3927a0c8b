apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
bases: [base]
commonLabels: {team: shop}
imageTags:
- {name: nginx, newTag: "2"}
configMapGenerator:
- {name: web, env: web.env}
patchesStrategicMerge: [replicas.yaml]
patchesJson6902:
- target: {group: apps, version: v1, kind: Deployment, name: web}
  patch: "- {op: add, path: /spec/paused, value: true}"
