apiVersion: v1
kind: Pod
metadata:
  name: {{ include "common.name" . }}
  labels:
    tier: {{ .Values.global.tier }}
spec:
  containers:
    - name: cache
      image: example.com/cache
      resources: {{- toYaml .Values.resources | nindent 8 }}
