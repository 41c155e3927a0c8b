apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [web.yaml]
labels:
  - pairs:
      team: shop
images:
- name: nginx
  newTag: "2"
configMapGenerator:
- name: web
  options:
    disableNameSuffixHash: true
patches:
- target:
    kind: Deployment
  path: paused.yaml
