apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [web.yml]
labels:
  team: shop
images:
- name: nginx
  tag: "2"
configMapGenerator:
- name: web
  disableNameSuffixHash: true
patches:
- target:
    kind: Deployment
    path: paused.yaml
