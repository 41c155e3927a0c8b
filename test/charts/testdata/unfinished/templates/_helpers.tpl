{{- define "unfinished.name" -}}
{{ .Release.Name }}-web
{{- end -}}

{{- define "unfinished.isBalanced" -}}
{{- if eq .Values.service.type "LoadBalancer" -}}
true
{{- end -}}
{{- end -}}
