resources: [../base]
images:
  - {name: web, newTag: "1"}
