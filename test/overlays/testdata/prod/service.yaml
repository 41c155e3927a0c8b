- op: add
  path: /spec/ports/-
  value:
    name: metrics
    port: 9090
    targetPort: 9090
    protocol: TCP
- op: add
  path: /spec/sessionAffinity
  value: ClientIP
- op: add
  path: /spec/publishNotReadyAddresses
  value: true
