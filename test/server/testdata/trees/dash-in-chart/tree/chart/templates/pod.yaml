apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  initContainers:
    - name: prepare
      image: busybox
    {{- if .Values.args }}
    - args: {{ toJson .Values.args }}
    {{- end }}
  containers:
    - name: web
      image: nginx
      env:
        {{- range $name, $value := .Values.settings }}
        - name: {{ $name }}
        - value: {{ $value | quote }}
        {{- end }}
    - volumeMounts:
        {{- .Values.mounts | nindent 8 }}
      {{- with .Values.resources }}
      resources:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  volumes:
    - name: cache
      emptyDir: {}
    {{- toYaml .Values.volumes | nindent 4 }}
