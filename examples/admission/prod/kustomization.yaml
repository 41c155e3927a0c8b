namespace: edge
resources:
- namespace.yaml
- ../base
