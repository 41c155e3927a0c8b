apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
  template:
    metadata:
      labels:
        tier: "1"
    spec:
      terminationGracePeriodSeconds: 30
      containers:
        - name: web
          image: example.test/web:1
          imagePullPolicy: IfNotPresent
          envFrom:
            - configMapRef:
                name: settings
          env:
            - name: RATIO
              value: "1.10"
            - name: DEBUG
              value: "false"
          ports:
            - name: http
              containerPort: 8080
              protocol: TCP
          readinessProbe:
            periodSeconds: 5
            httpGet:
              port: 8080
          resources:
            requests:
              memory: 64Mi
          volumeMounts:
            - name: data
              mountPath: /data
              readOnly: true
      volumes:
        - name: data
          emptyDir:
            sizeLimit: 1Gi
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: ClusterIP
  ports:
    - name: http
      port: 80
      targetPort: 8080
      protocol: TCP
