# cron-dow-7
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 0 * * 7
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: c
            image: nginx:1
---
# cron-every-ok
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: '@every 1h30m'
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: c
            image: nginx:1
---
# cron-name-53
apiVersion: batch/v1
kind: CronJob
metadata:
  name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: c
            image: nginx:1
---
# cron-never-ok
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 0 31 2 *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: c
            image: nginx:1
---
# cron-tz-inline
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: CRON_TZ=UTC 0 * * * *
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: c
            image: nginx:1
---
# job-empty-selector-ok
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  selector: {}
---
# job-indexed-hostname
apiVersion: batch/v1
kind: Job
metadata:
  name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  completionMode: Indexed
  completions: 100
---
# job-indexed-no-completions
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  completionMode: Indexed
  parallelism: 2
---
# job-manual-no-selector
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  manualSelector: true
---
# job-maxfailed-over
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  completionMode: Indexed
  completions: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 3
---
# job-notin-zero-ok
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  podFailurePolicy:
    rules:
    - action: Count
      onExitCodes:
        operator: NotIn
        values:
        - -1
        - 0
---
# job-perindex-nonindexed
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  backoffLimitPerIndex: 1
---
# job-policy-onfailure
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: OnFailure
      containers:
      - name: c
        image: nginx:1
  podFailurePolicy:
    rules:
    - action: FailJob
      onExitCodes:
        operator: In
        values:
        - 1
---
# job-policy-zero
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  podFailurePolicy:
    rules:
    - action: FailJob
      onExitCodes:
        operator: In
        values:
        - 0
---
# job-restart-unset
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      containers:
      - name: c
        image: nginx:1
---
# job-success-range
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  completionMode: Indexed
  completions: 3
  successPolicy:
    rules:
    - succeededIndexes: "0-5"
---
# job-ttl-negative
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
      - name: c
        image: nginx:1
  ttlSecondsAfterFinished: -1
