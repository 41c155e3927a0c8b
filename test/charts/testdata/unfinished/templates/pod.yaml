apiVersion: v1
kind: Pod
metadata:
  name: {{ include "unfinished.name" . }}
  labels:
    app: web
    {{- range $key, $value := .Values.commonLabels }}
    {{ $key }}: {{ $value }}{{/* fault */}}
    {{- end }}
  {{- with .Values.podAnnotations }}
  annotations:
    {{ toYaml . }}{{/* fault */}}
  {{- end }}
spec:
  containers:
    - name: web
      image: example.com/web:1
      env:
        - name: TOKEN
          value: {{ required "a token is needed" .Values.token | quote }}
        - name: CLASS
          value: "{{ with .Values.storageClass }}{{ . }}{{ end }}"
        {{- if .Values.database.enabled }}
        - name: PASSWORD
          value: {{ .Values.database.password }}{{/* fault */}}
        {{- end }}
        {{- range .Values.hosts }}
        - name: {{ .name }}
          value: {{ include "unfinished.name" . }}{{/* fault */}}
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.resources }}
      resources:
        {{- toYaml . | nindent 6 }}{{/* fault */}}
      {{- end }}
      {{- if .Values.cache.enabled }}
      args:
        {{ toYaml .Values.cache.dirs | indent 8 }}{{/* fault */}}
      {{- end }}
    {{- with .Values.sidecars }}
    {{- tpl . $ | nindent 4 }}
    {{- end }}
  {{- if .Values.tls.enabled }}
  volumes:
    - name: tls
      secret:
        secretName: {{ .Values.tls.secretName }}
  {{- end }}
  {{- if .Values.nodeSelector }}
  nodeSelector: {{ .Values.nodeSelector }}{{/* fault */}}
  {{- end }}
