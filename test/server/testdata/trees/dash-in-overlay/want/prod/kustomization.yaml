resources: [../base]
images:
- name: nginx
  newTag: "2"
replicas:
- name: web
  count: 2
patches:
- path: web.yaml
  target: {kind: Deployment}
