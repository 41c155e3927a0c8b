settings: {A: a, B: b}
resources:
  limits: {cpu: 1}
args: [--verbose]
volumes:
  - name: data
  - configMap:
      name: data
mounts: |
  - name: data
  - mountPath: /data
