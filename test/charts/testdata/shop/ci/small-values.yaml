replicas: 1
sessions:
  enabled: false
