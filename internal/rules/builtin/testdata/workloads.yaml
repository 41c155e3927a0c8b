apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels:
      app: shop # want: error reference
  template:
    metadata:
      labels: {app: web}
    spec:
      restartPolicy: Never # want: error enum
      containers:
      - name: web # want: error required
        volumeMounts:
        - {name: data, mountPath: /data} # want: error reference
        resources:
          requests: {cpu: 2} # want: error conflict
          limits: {cpu: 1}
---
# All that an absent map should hold is one finding.
apiVersion: apps/v1 # want: error required
kind: Deployment
metadata: {name: empty}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: 61 * * * * # want: error invalid-value
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: job, image: busybox}]
