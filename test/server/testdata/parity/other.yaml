# apiservice-name
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: a
spec:
  group: a.example.com
  version: v1
  groupPriorityMinimum: 1
  versionPriority: 1
---
# csr-short
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  name: x
spec:
  signerName: a.example.com/b
  usages:
  - client auth
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBR3AxaStNLzJPWCtFUWtlcWZLNgoweHJFaGlrTTZCb2dqQlBXNjhjOUhCczhvQUF3QlFZREsyVndBMEVBOElYQ1UvU0UyK2YrbHlWSUhDTGRyVEUrCi9zVnRDeWQ4QnlLNjJkWjBmeEozYlkzUWdrQlpReENiaTBaK0xpWlozUGJqYjFJWDgwLzc2NlFVZDhmV0RRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  expirationSeconds: 60
---
# csr-usage-twice
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  name: x
spec:
  signerName: a.example.com/b
  usages:
  - client auth
  - client auth
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHTE1EOENBUUF3RERFS01BZ0dBMVVFQXd3QllUQXFNQVVHQXl0bGNBTWhBR3AxaStNLzJPWCtFUWtlcWZLNgoweHJFaGlrTTZCb2dqQlBXNjhjOUhCczhvQUF3QlFZREsyVndBMEVBOElYQ1UvU0UyK2YrbHlWSUhDTGRyVEUrCi9zVnRDeWQ4QnlLNjJkWjBmeEozYlkzUWdrQlpReENiaTBaK0xpWlozUGJqYjFJWDgwLzc2NlFVZDhmV0RRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
---
# flow-precedence-one
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: x
spec:
  priorityLevelConfiguration:
    name: a
  matchingPrecedence: 1
---
# flow-precedence-zero-ok
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: x
spec:
  priorityLevelConfiguration:
    name: a
  matchingPrecedence: 0
---
# node-taint-twice
apiVersion: v1
kind: Node
metadata:
  name: x
spec:
  taints:
  - key: a
    effect: NoSchedule
  - key: a
    value: b
    effect: NoSchedule
---
# plc-hand-over-queues
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: x
spec:
  type: Limited
  limited:
    limitResponse:
      type: Queue
      queuing:
        queues: 4
        handSize: 6
---
# priority-system-name
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: system-mine
value: 1
---
# runtime-handler
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: x
handler: io.containerd.runsc
