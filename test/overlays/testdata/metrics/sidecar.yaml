apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: metrics
          image: example.test/metrics:1
          imagePullPolicy: Always
          env:
            - name: PORT
              value: "9090"
          ports:
            - containerPort: 9090
          securityContext:
            runAsUser: 1000
            runAsNonRoot: true
