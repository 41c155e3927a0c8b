apiVersion: v1
kind: Service
metadata:
  name: web
  {{- with .Values.service.annotations }}
  annotations:
    {{ toYaml . }}
  {{- end }}
spec:
  ports:
    - port: 80
