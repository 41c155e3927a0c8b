Resources: [web.yaml]
