# Each runs once for all files, so that a CRD and its resources meet. With --hook, test data fails no commit and is not rewritten.
- id: kubetrue-check
  name: kubetrue check
  description: Report what the Kubernetes API server would refuse or misread.
  entry: kubetrue check --hook
  language: golang
  files: (?i)\.(k?yaml|yml|json)$|\.env$|(^|/)Kustomization$|(^|/)templates/.*\.tpl$
  require_serial: true
- id: kubetrue-fix
  name: kubetrue fix
  description: Make the safe repairs, and report the rest.
  entry: kubetrue fix --hook
  language: golang
  files: (?i)\.(k?yaml|yml|json)$|\.env$|(^|/)Kustomization$|(^|/)templates/.*\.tpl$
  require_serial: true
