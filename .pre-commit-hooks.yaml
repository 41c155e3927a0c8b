# Each runs once for all files, so that a CRD and its resources meet.
- id: kubetrue-check
  name: kubetrue check
  description: Report what the Kubernetes API server would refuse or misread.
  entry: kubetrue check
  language: golang
  files: (?i)\.(k?yaml|yml|json)$|\.env$|(^|/)Kustomization$|(^|/)templates/.*\.tpl$
  require_serial: true
- id: kubetrue-fix
  name: kubetrue fix
  description: Make the safe repairs, and report the rest.
  entry: kubetrue fix
  language: golang
  files: (?i)\.(k?yaml|yml|json)$|\.env$|(^|/)Kustomization$|(^|/)templates/.*\.tpl$
  require_serial: true
