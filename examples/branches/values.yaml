service:
  annotations: {}
