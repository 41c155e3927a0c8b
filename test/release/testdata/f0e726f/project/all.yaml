# Source: shop/templates/map.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data:
  own: 1 # kubetrue: ignore string-wanted -- a reason
  # kubetrue: ignore null-value, string-wanted
  above: 2
  legacy: 3
  server.port: 4
  ticket:
---
# kubetrue: ignore-document
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {whole: 5}}
---
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}], schedulingGates: []}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: "1"}
---
{apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}, size: 20}
---
{apiVersion: example.com/v1, kind: Unknown, metadata: {name: a}}
