apiVersion: v1
kind: Pod
metadata:
  name: web
  creationTimestamp: 1709632800 # want: error timestamp
  labels:
    version: 1.10 # want: error string-wanted
    on: call # want: warning yaml-key
    ticket: # want: warning null-value
spec:
  hostNetwork: "true" # want: error boolean-wanted
  overhead: {} # want: error refused-empty
  tolerations: {} # want: error empty-shape
  active_deadline_seconds: 010 # want: error field-name, warning yaml-octal
  terminationGracePeriodSeconds: "1e+06" # want: error float-number
  priority: 4294967296 # want: error overflow
  containers:
  - name: web
    imag: nginx # want: error unknown-field
    args: --verbose # want: error wrong-type
    imagePullPolicy: always # want: error enum
    workingDir: /srv/<no value> # want: warning template-residue
    ports:
    - containerPort: "80" # want: error number-wanted
    - containerPort: ${PORT} # want: error placeholder
    readinessProbe:
      tcpSocket:
        port: "5000" # want: error int-or-string
    livenessProbe:
      tcpSocket:
        port: {isInt: true, intValue: 7070} # want: error serialized-object
    resources:
      limits:
        memory: 2GiB # want: error quantity
        cpu: 500Mi # want: warning quantity-unit
  volumes:
  - name: hooks
    configMap:
      name: hooks
      defaultMode: 755 # want: error file-mode
---
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  word: c2FtcGxlLXdvcmQ # want: error base64
  line: c2FtcGxlLXdvcmQK # want: warning secret-encoding
  token: Xk3_sample9Qw-notReal7Zr # want: error base64
