# An unchanged program whose API requests kubetrue repairs. Each Pod has its own
# proxy, which uses the Pod's service account and gives the program a stand-in.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
spec:
  selector:
    matchLabels: {app: operator}
  template:
    metadata:
      labels: {app: operator}
    spec:
      # The proxy's files are for their owner alone, so both containers run as one user.
      securityContext: {runAsUser: 65532, runAsNonRoot: true}
      initContainers:
        - name: kubetrue
          image: kubetrue:local # docs/start.md says how to build it
          restartPolicy: Always
          args:
            - proxy
            - --listen=127.0.0.1:8443
            - --write-service-account=/kubetrue
            - --write-kubeconfig=/kubetrue/kubeconfig
            - --status-listen=:9090
          ports:
            - {name: status, containerPort: 9090}
          startupProbe:
            httpGet: {path: /healthz, port: status}
            periodSeconds: 1
            failureThreshold: 30
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true}
          volumeMounts:
            - {name: kubetrue, mountPath: /kubetrue}
      containers:
        - name: operator
          image: operator:local
          env:
            - {name: KUBERNETES_SERVICE_HOST, value: 127.0.0.1}
            - {name: KUBERNETES_SERVICE_PORT, value: "8443"}
          volumeMounts:
            # Kubernetes mounts no token where a container has this path already.
            - {name: kubetrue, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - name: kubetrue
          emptyDir: {medium: Memory}
