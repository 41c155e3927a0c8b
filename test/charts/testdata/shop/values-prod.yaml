global:
  tier: platinum
replicas: 5
pages:
  enabled: true
