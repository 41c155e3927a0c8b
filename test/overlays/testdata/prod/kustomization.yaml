namespace: prod
namePrefix: prod-
resources: [../base]
components: [../metrics]
images:
  - name: example.test/web
    newTag: "2.10"
configMapGenerator:
  - name: settings
    behavior: merge
    literals: [MODE=fast]
patches:
  - path: web.yaml
  - path: service.yaml
    target: {kind: Service, name: web}
  - patch: |
      apiVersion: batch/v1
      kind: CronJob
      metadata:
        name: report
      spec:
        startingDeadlineSeconds: 600
        jobTemplate:
          spec:
            parallelism: 2
            template:
              spec:
                dnsPolicy: Default
