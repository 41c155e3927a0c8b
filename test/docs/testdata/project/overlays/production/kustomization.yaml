configMapGenerator:
  - name: settings
    literals: [mode=safe]
