# cidr-same-family
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata:
  name: x
spec:
  cidrs:
  - 10.9.0.0/24
  - 10.8.0.0/24
---
# class-params-namespace
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: x
spec:
  controller: a.io/b
  parameters:
    kind: K
    name: a
    scope: Namespace
---
# ep-no-addresses
apiVersion: v1
kind: Endpoints
metadata:
  name: x
subsets:
- ports:
  - port: 80
---
# ep-no-ports-ok
apiVersion: v1
kind: Endpoints
metadata:
  name: x
subsets:
- notReadyAddresses:
  - ip: fd00::1
---
# ing-class-mismatch
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
  annotations:
    kubernetes.io/ingress.class: b
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  ingressClassName: a
---
# ing-host-ip
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  rules:
  - host: "10.0.0.1"
---
# ing-no-pathtype
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  rules:
  - http:
      paths:
      - path: /
        backend:
          service:
            name: a
            port:
              number: 80
---
# ing-path-relative
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  rules:
  - http:
      paths:
      - path: api
        pathType: Prefix
        backend:
          service:
            name: a
            port:
              number: 80
---
# ing-regex-ok
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  rules:
  - host: '*.example.com'
    http:
      paths:
      - path: /a(/|$)(.*)//
        pathType: ImplementationSpecific
        backend:
          service:
            name: a
            port:
              number: 80
      - pathType: ImplementationSpecific
        backend:
          service:
            name: a
            port:
              number: 80
---
# ing-tls-secret
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: x
spec:
  defaultBackend:
    service:
      name: a
      port:
        number: 80
  tls:
  - secretName: '*.example.com'
---
# np-endport-below
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  ingress:
  - ports:
    - port: 90
      endPort: 80
---
# np-except-outside
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  egress:
  - to:
    - ipBlock:
        cidr: 10.0.0.0/8
        except:
        - 192.168.0.0/16
---
# np-host-bits-ok
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  egress:
  - to:
    - ipBlock:
        cidr: 10.1.2.3/8
        except:
        - 10.1.0.0/16
---
# np-three-types
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  policyTypes:
  - Ingress
  - Egress
  - Ingress
---
# svc-appprotocol
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
    appProtocol: http 2
---
# svc-etp-clusterip
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  externalTrafficPolicy: Local
---
# svc-etp-externalips-ok
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  externalIPs:
  - "192.0.2.1"
  externalTrafficPolicy: Local
---
# svc-external-url
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  type: ExternalName
  externalName: https://a.example.com
---
# svc-families-twice
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  ipFamilies:
  - IPv4
  - IPv4
---
# svc-headless-no-ports-ok
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  clusterIP: None
---
# svc-healthport
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  type: LoadBalancer
  healthCheckNodePort: 30100
---
# svc-name-digit
apiVersion: v1
kind: Service
metadata:
  name: 1web
spec:
  ports:
  - port: 80
---
# svc-nodeport-clusterip
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
    nodePort: 30080
---
# svc-port-twice
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - name: a
    port: 80
  - name: b
    port: 80
---
# svc-ranges-ip
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  type: LoadBalancer
  loadBalancerSourceRanges:
  - "10.0.0.1"
---
# svc-ranges-padded-ok
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  type: LoadBalancer
  loadBalancerSourceRanges:
  - ' 10.0.0.1/8 '
  loadBalancerIP: nonsense
---
# svc-topology-annotations
apiVersion: v1
kind: Service
metadata:
  name: x
  annotations:
    service.kubernetes.io/topology-mode: Auto
    service.kubernetes.io/topology-aware-hints: Disabled
spec:
  ports:
  - port: 80
