{{- $migration := .Values.migration }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "common.name" . }}-migrate
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-weight: "5"
spec:
  backoffLimit: {{ $migration.backoffLimit }}
  suspend: true
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: {{ .Values.image.repository }}
          args:
            - --batch
            - {{ $migration.batch | quote }}
          resources:
            limits:
              memory: 64Mi
