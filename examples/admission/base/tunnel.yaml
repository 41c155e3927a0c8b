apiVersion: apps/v1
kind: Deployment
metadata:
  name: tunnel
spec:
  selector:
    matchLabels: {app: tunnel}
  template:
    metadata:
      labels: {app: tunnel}
    spec:
      containers:
      - name: tunnel
        image: tunnel:1
        securityContext:
          capabilities:
            add: [NET_ADMIN]
