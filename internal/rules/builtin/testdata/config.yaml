apiVersion: v1
kind: ConfigMap
metadata: {name: files}
data:
  broken.json: '{"debug": true,}' # want: warning embedded-json
  whole.json: '{"debug": true}'
  lines.json: "{}\n{}\n"
  commented.json: "// why\n{}"
  filled.json: '{"port": ${PORT}}'
---
apiVersion: v1
kind: Pod
metadata: {name: env}
spec:
  containers:
  - name: web
    image: nginx
    env:
    - {name: LEVEL, value: info}
    - {name: LEVEL, value: debug} # want: warning duplicate-item
    - {name: DIRS, value: /bin}
    - {name: DIRS, value: "$(DIRS):/opt"} # want: warning duplicate-item
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dials.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Dial, plural: dials}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          lit: {type: boolean, default: "false"} # want: error conflict
          step: {type: integer, default: "5"} # want: error conflict
          mode: {type: integer, default: "0755"} # want: error conflict
          release: {type: string, default: 1} # want: error conflict
