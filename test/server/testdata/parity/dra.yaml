# claim-constraint-request
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: x
spec:
  devices:
    requests:
    - name: a
      exactly:
        deviceClassName: a
    constraints:
    - requests:
      - b
      matchAttribute: a.io/b
---
# claim-subrequest-ok
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: x
spec:
  devices:
    requests:
    - name: a
      firstAvailable:
      - name: b
        deviceClassName: a
    constraints:
    - requests:
      - a/b
      matchAttribute: a.io/b
---
# class-cel-field
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: x
spec:
  selectors:
  - cel:
      expression: device.vendor == 'a'
