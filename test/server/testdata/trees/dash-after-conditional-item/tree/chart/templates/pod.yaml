apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx
      env:
        {{- if .Values.debug }}
        - name: DEBUG
        {{- end }}
        - value: "1"
