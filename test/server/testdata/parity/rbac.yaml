# cr-aggregation-empty
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: x
aggregationRule: {}
---
# crb-defaults-ok
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: x
roleRef:
  kind: ClusterRole
  name: a
subjects:
- kind: User
  name: a/b@c
  namespace: Q
- kind: ServiceAccount
  name: a
  namespace: Not_Valid
---
# crb-group-with-version
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: x
roleRef:
  apiGroup: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  name: a
---
# crb-sa-group
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: x
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: a
subjects:
- kind: ServiceAccount
  name: a
  namespace: a
  apiGroup: rbac.authorization.k8s.io
---
# crb-subject-kind
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: x
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: a
subjects:
- kind: user
  name: a
---
# role-no-groups
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: x
rules:
- resources:
  - pods
  verbs:
  - get
---
# role-urls
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: x
rules:
- nonResourceURLs:
  - /a
  verbs:
  - get
