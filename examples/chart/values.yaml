image:
  repository: nginx
  tag: 1.30
resources:
  limits:
    memory: 256MiB
workers: 4
