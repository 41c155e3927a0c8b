apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app: web
    version: 1.10
spec:
  replicas: "3"
  strategy:
    rollingUpdate:
      maxUnavailable: "1" # one at a time
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: nginx:1.27
          ports:
            - containerPort: 5000
              protocol: tcp
          env:
            - name: LISTEN_PORT
              value: 5000
            - name: LOG_LEVEL
              value: info
          resources:
            requests:
              cpu: 100m
              memory: 256MiB
          readinessProbe:
            httpGet:
              path: /healthz
              port: 5000
          volumeMounts:
            - name: hooks
              mountPath: /hooks
      volumes:
        - name: hooks
          configMap:
            name: hooks
            defaultMode: 755
