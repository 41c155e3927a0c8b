# limit-pod-default
apiVersion: v1
kind: LimitRange
metadata:
  name: x
spec:
  limits:
  - type: Pod
    default:
      cpu: 1
---
# limit-ratio
apiVersion: v1
kind: LimitRange
metadata:
  name: x
spec:
  limits:
  - type: Container
    maxLimitRequestRatio:
      cpu: 500m
---
# pdb-both
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: x
spec:
  minAvailable: 1
  maxUnavailable: 1
---
# pdb-neither-ok
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: My:PDB
spec: {}
---
# pdb-over
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: x
spec:
  minAvailable: 110%
---
# quota-fraction
apiVersion: v1
kind: ResourceQuota
metadata:
  name: x
spec:
  hard:
    pods: 1500m
---
# quota-scope-operator
apiVersion: v1
kind: ResourceQuota
metadata:
  name: x
spec:
  hard:
    pods: 1
  scopeSelector:
    matchExpressions:
    - scopeName: BestEffort
      operator: In
      values:
      - a
