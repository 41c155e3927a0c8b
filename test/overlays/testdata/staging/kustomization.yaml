namespace: staging
nameSuffix: -next
resources: [../base]
replicas:
  - name: web
    count: 1
patches:
  - target: {kind: CronJob}
    patch: |
      - op: add
        path: /spec/successfulJobsHistoryLimit
        value: 1
      - op: replace
        path: /spec/concurrencyPolicy
        value: Replace
replacements:
  - source: {kind: Service, fieldPath: spec.ports.0.targetPort}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=web].ports.0.containerPort"]
