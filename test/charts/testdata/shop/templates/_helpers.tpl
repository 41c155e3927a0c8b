{{- define "shop.selector" -}}
app: {{ .Chart.Name }}
{{- end }}

{{- define "shop.labels" -}}
{{ include "shop.selector" . }}
version: {{ .Chart.AppVersion | quote }}
build: {{ .Values.build | quote }}
tier: {{ .Values.global.tier }}
{{- end }}
