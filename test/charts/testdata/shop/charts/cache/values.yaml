resources:
  limits:
    memory: 32Mi
