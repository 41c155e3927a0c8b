apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: near-misses}
spec:
  interval: 4 minutes # want: error invalid-value
  prun: true # want: error unknown-field
  wait: "true" # want: error boolean-wanted
  sourceRef: {kind: GitRepo, name: fleet} # want: error enum
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: near-misses}
spec:
  interval: 10m
  chartRef: {kind: OCIRepository, name: till}
  value: {currency: CHF} # want: error unknown-field
  driftDetection: {mode: enforce} # want: error enum
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: no-chart}
spec: {interval: 10m} # want: error cel
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: near-misses}
spec:
  project: default
  destination: {name: in-cluster}
  syncPolicy:
    automated:
      selfheal: true # want: error field-name
