apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "common.name" . }}
data:
  schema: "4"
  {{- range $key, $value := .Values.settings }}
  {{ $key }}: {{ $value | quote }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "common.name" . }}
data:
  password: {{ .Values.password | default (randAlphaNum 16) | b64enc }}
