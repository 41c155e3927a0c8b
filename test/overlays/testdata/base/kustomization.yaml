resources: [web.yaml, jobs.yaml, crd.yaml]
labels:
  - pairs: {app: shop}
    includeSelectors: true
configMapGenerator:
  - name: settings
    literals: [MODE=plain]
    envs: [settings.env]
