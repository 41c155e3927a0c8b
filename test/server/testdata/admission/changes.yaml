# Each item is one change to the template of a workload that every control takes. A path has its steps between bars, and null removes a value.

# What Pod Security looks at.
- {spec|hostNetwork: true}
- {spec|hostNetwork: true, spec|containers|0|ports: [{containerPort: 80}]}
- {spec|hostPID: true}
- {spec|hostIPC: false}
- {spec|hostUsers: false, spec|securityContext|runAsNonRoot: null}
- {spec|containers|0|ports: [{containerPort: 80, hostPort: 8080}]}
- {spec|containers|0|ports: [{containerPort: 80, hostPort: 0}]}
- {spec|containers|0|securityContext: null}
- {spec|containers|0|securityContext: {privileged: true}}
- {spec|containers|0|securityContext|privileged: false}
- {spec|containers|0|securityContext|allowPrivilegeEscalation: true}
- {spec|containers|0|securityContext|allowPrivilegeEscalation: null}
- {spec|containers|0|securityContext|capabilities: null}
- {spec|containers|0|securityContext|capabilities|drop: [all]}
- {spec|containers|0|securityContext|capabilities|drop: [NET_RAW]}
- {spec|containers|0|securityContext|capabilities|add: [NET_BIND_SERVICE]}
- {spec|containers|0|securityContext|capabilities|add: [CHOWN]}
- {spec|containers|0|securityContext|capabilities|add: [CHOWN, NET_ADMIN]}
- {spec|containers|0|securityContext|capabilities|add: [CAP_NET_BIND_SERVICE]}
- {spec|containers|0|securityContext|runAsUser: 0}
- {spec|containers|0|securityContext|runAsNonRoot: false}
- {spec|containers|0|securityContext|seccompProfile: {type: Unconfined}}
- {spec|containers|0|securityContext|seccompProfile: {type: Localhost, localhostProfile: web.json}}
- {spec|containers|0|securityContext|appArmorProfile: {type: Unconfined}}
- {spec|containers|0|securityContext|seLinuxOptions: {type: spc_t}}
- {spec|containers|0|securityContext|seLinuxOptions: {type: container_engine_t}}
- {spec|containers|0|readinessProbe: {httpGet: {host: example.com, port: 80}}}
- {spec|containers|0|lifecycle: {preStop: {httpGet: {host: example.com, port: 80}}}}
- {spec|securityContext: null}
- {spec|securityContext|runAsNonRoot: false}
- {spec|securityContext|runAsNonRoot: null, spec|containers|0|securityContext|runAsNonRoot: true}
- {spec|securityContext|runAsUser: 0}
- {spec|securityContext|runAsUser: 1000}
- {spec|securityContext|seccompProfile: null}
- {spec|securityContext|seLinuxOptions: {user: root}}
- {spec|securityContext|seLinuxOptions: {level: "s0:c1,c2"}}
- {spec|securityContext|sysctls: [{name: kernel.msgmax, value: "1"}]}
- {spec|securityContext|sysctls: [{name: net.ipv4.tcp_keepalive_time, value: "60"}]}
- {spec|volumes: [{name: logs, hostPath: {path: /var/log}}]}
- {spec|volumes: [{name: data, hostPath: {path: /data}}]}
- {spec|volumes: [{name: share, nfs: {server: nfs.example.com, path: /}}]}
- {spec|volumes: [{name: scratch}]}
- {spec|volumes: [{name: settings, configMap: {name: web}}]}
- {metadata|annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined}}
- {metadata|annotations: {note: unconfined}}

# More containers.
- {spec|initContainers: [{name: first, image: busybox}]}
- {spec|initContainers: [{name: first, image: "registry.example.com/first:1", resources: {limits: {cpu: 900m, memory: 900Mi}}, securityContext: &tight {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}
- {spec|initContainers: [{name: side, image: "registry.example.com/side:1", restartPolicy: Always, resources: {limits: {cpu: 900m, memory: 900Mi}}, securityContext: *tight}]}
- {spec|containers|1: {name: second, image: "registry.example.com/second:1", securityContext: *tight}}
- {spec|containers|1: {name: second, image: "mirror.example.org/second", resources: {limits: {cpu: 1, memory: 1Gi}}, securityContext: *tight}}

# Amounts.
- {spec|containers|0|resources: null}
- {spec|containers|0|resources|limits: null}
- {spec|containers|0|resources|requests: null}
- {spec|containers|0|resources: {requests: {memory: 2Gi}}}
- {spec|containers|0|resources: {requests: {cpu: 0.5, memory: 300Mi}}}
- {spec|containers|0|resources: {limits: {cpu: 4, memory: 1024Mi}}}
- {spec|containers|0|resources: {limits: {memory: 8Mi}}}
- {spec|containers|0|resources: {requests: {cpu: 0, memory: 64Mi}, limits: {cpu: 200m, memory: 64Mi}}}
- {spec|containers|0|resources|requests|cpu: 1m}
- {spec|containers|0|resources|limits|memory: 8Gi}
- {spec|containers|0|resources|limits|ephemeral-storage: 4Gi}
- {spec|containers|0|resources|limits|example.com/gpu: 2}
- {spec|containers|0|resources: null, spec|resources: {limits: {cpu: 2, memory: 2Gi}}}
- {spec|containers|0|resources: null, spec|resources: {limits: {cpu: 100m, memory: 32Mi}}}
- {spec|containers|0|resources: {limits: {memory: 1Gi}}, spec|resources: {requests: {memory: 512Mi}}}

# What only a Pod is refused for.
- {spec|containers|0|image: "registry.example.com/web:1 "}
- {spec|overhead: {}}
- {spec|overhead: {cpu: 250m}}
- {spec|overhead: {cpu: 0.25}, spec|runtimeClassName: sandbox}
- {spec|overhead: {cpu: 100m}, spec|runtimeClassName: sandbox}
- {spec|overhead: {cpu: 100m}, spec|runtimeClassName: plain}
- {spec|runtimeClassName: sandbox}
- {spec|runtimeClassName: pinned}
- {spec|runtimeClassName: pinned, spec|nodeSelector: {pool: shared}}
- {spec|priority: 5}
- {spec|priority: 0}
- {spec|priority: 5, spec|priorityClassName: urgent}
- {spec|priority: 1000, spec|priorityClassName: urgent}
- {spec|priorityClassName: urgent}
- {spec|priorityClassName: system-node-critical}
- {spec|priorityClassName: system-critical}
- {spec|preemptionPolicy: Never}
- {spec|preemptionPolicy: Never, spec|priorityClassName: urgent}
- {spec|preemptionPolicy: Never, spec|priorityClassName: patient}
- {spec|nodeName: node, spec|schedulingGates: [{name: wait}]}
- {spec|hostNetwork: true, spec|containers|0|ports: [{containerPort: 80}], spec|containers|1: {name: second, image: "registry.example.com/second:1", ports: [{containerPort: 80}]}}

# What the policies look at.
- {spec|containers|0|image: "registry.example.com/web:latest"}
- {spec|containers|0|image: "mirror.example.org/web:1"}
- {spec|containers|0|imagePullPolicy: Always}
- {spec|containers|0|env: [{name: DEBUG, value: "1"}]}
- {spec|automountServiceAccountToken: false}
- {spec|automountServiceAccountToken: true}
- {spec|tolerations: [{operator: Exists}]}
- {spec|terminationGracePeriodSeconds: 600}
- {metadata|labels|team: null}
- {metadata|labels|team: others}
