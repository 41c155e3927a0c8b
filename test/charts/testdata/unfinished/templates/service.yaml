apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: {{ .Values.service.type }}
  ports:
    - port: 80
  {{- if include "unfinished.isBalanced" . }}
  {{- with .Values.service.ranges }}
  loadBalancerSourceRanges:
    {{- toYaml . | nindent 4 }}
  externalTrafficPolicy: {{ .Values.service.policy | default "Local" }}{{/* fault */}}
  {{- end }}
  {{- end }}
  {{- if .Values.service.externalIPs }}
  externalIPs: {{ .Values.service.externalIPs }}{{/* fault */}}
  {{- end }}
