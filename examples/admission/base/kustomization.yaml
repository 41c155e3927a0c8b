resources:
- tunnel.yaml
