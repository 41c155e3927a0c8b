# cm-finalizer-bare
apiVersion: v1
kind: ConfigMap
metadata:
  name: x
  finalizers:
  - cleanup
---
# cm-key-slash
apiVersion: v1
kind: ConfigMap
metadata:
  name: x
data:
  conf/a: b
---
# cm-owner-no-uid
apiVersion: v1
kind: ConfigMap
metadata:
  name: x
  ownerReferences:
  - apiVersion: v1
    kind: Pod
    name: a
    uid: ''
---
# ns-dot
apiVersion: v1
kind: Namespace
metadata:
  name: a.b
---
# secret-base64-newlines-ok
apiVersion: v1
kind: Secret
metadata:
  name: x
data:
  a: 'aGVs

    bG8=

    '
---
# secret-basic-empty
apiVersion: v1
kind: Secret
metadata:
  name: x
type: kubernetes.io/basic-auth
---
# secret-not-base64
apiVersion: v1
kind: Secret
metadata:
  name: x
data:
  a: hello!
---
# secret-ssh-empty
apiVersion: v1
kind: Secret
metadata:
  name: x
type: kubernetes.io/ssh-auth
stringData:
  ssh-privatekey: ''
---
# secret-tls-empty-ok
apiVersion: v1
kind: Secret
metadata:
  name: x
type: kubernetes.io/tls
data:
  tls.crt: ''
stringData:
  tls.key: ''
