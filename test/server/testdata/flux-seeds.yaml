apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec:
  interval: 10m
  prune: true
  path: ./apps
  targetNamespace: shop
  sourceRef: {kind: GitRepository, name: fleet}
  dependsOn: [{name: base}]
  decryption: {provider: sops, secretRef: {name: age}}
  kubeConfig: {secretRef: {name: edge}}
  images: [{name: web, newTag: v2}]
  patches: [{patch: "[]", target: {kind: Pod}}]
  postBuild:
    substitute: {ZONE: a}
    substituteFrom: [{kind: ConfigMap, name: settings, optional: true}]
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: till}
spec:
  interval: 10m
  releaseName: till
  maxHistory: 3
  chart: {spec: {chart: till, version: 1.x, sourceRef: {kind: HelmRepository, name: team}}}
  install: {crds: Create, remediation: {retries: 3}}
  upgrade: {remediation: {strategy: rollback}}
  driftDetection: {mode: warn, ignore: [{paths: [/spec/replicas]}]}
  valuesFrom: [{kind: Secret, name: till, valuesKey: values.yaml, targetPath: a.b}]
  values: {currency: CHF}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: fleet}
spec:
  interval: 1m
  url: https://example.com/fleet.git
  ref: {branch: main}
  verify: {mode: HEAD, secretRef: {name: keys}}
  include: [{repository: {name: base}, toPath: base}]
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: till}
spec: {interval: 1h, url: "oci://example.com/till", ref: {semver: 1.x}, layerSelector: {operation: copy}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: team}
spec: {interval: 1h, type: oci, url: "oci://example.com/team"}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata: {name: till}
spec: {interval: 1h, chart: till, sourceRef: {kind: GitRepository, name: fleet}, valuesFiles: [values.yaml]}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: Bucket
metadata: {name: files}
spec: {interval: 1h, bucketName: files, endpoint: example.com, sts: {provider: ldap, endpoint: "https://example.com"}}
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts}
spec:
  sources: [{alias: fleet, kind: GitRepository, name: fleet}]
  artifacts: [{name: apps, copy: [{from: "@fleet/apps/**", to: "@artifact/"}]}]
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: failures}
spec: {providerRef: {name: chat}, eventSeverity: error, eventSources: [{kind: HelmRelease, name: "*"}]}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: {name: chat}
spec: {type: slack, channel: ops, timeout: 5s, secretRef: {name: chat}}
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata: {name: push}
spec: {type: github, events: [push], secretRef: {name: hook}, resources: [{kind: GitRepository, name: fleet}]}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata: {name: web}
spec: {interval: 5m, image: example.com/web, exclusionList: [latest]}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: {name: web}
spec: {imageRepositoryRef: {name: web}, policy: {numerical: {order: asc}}}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata: {name: web}
spec:
  interval: 30m
  sourceRef: {kind: GitRepository, name: fleet}
  git: {commit: {author: {email: flux@example.com}}, push: {branch: main}}
  update: {strategy: Setters}
