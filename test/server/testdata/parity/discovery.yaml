# slice-hint-twice
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: x
addressType: IPv4
endpoints:
- addresses:
  - "10.0.0.1"
  hints:
    forZones:
    - name: a
    - name: a
---
# slice-wrong-family
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: x
addressType: IPv6
endpoints:
- addresses:
  - "10.0.0.1"
