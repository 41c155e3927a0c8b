# binding-param-no-action
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: x
spec:
  policyName: a
  validationActions:
  - Deny
  paramRef:
    name: a
---
# hook-authorizer-ok
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: a
      namespace: a
  matchConditions:
  - name: a.io/b
    expression: '!authorizer.group('''').resource(''pods'').check(''get'').allowed()'
---
# hook-resource-overlap
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: a
      namespace: a
  rules:
  - operations:
    - CREATE
    apiGroups:
    - ''
    apiVersions:
    - v1
    resources:
    - pods/*
    - pods/exec
---
# hook-review-unknown
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions:
  - v2
  clientConfig:
    service:
      name: a
      namespace: a
---
# hook-short-name
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.io
  sideEffects: None
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: a
      namespace: a
---
# hook-star-and-more
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: a
      namespace: a
  rules:
  - operations:
    - '*'
    - CREATE
    apiGroups:
    - ''
    apiVersions:
    - v1
    resources:
    - pods
---
# hook-url-and-service
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: x
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: a
      namespace: a
    url: https://a.example.com
---
# vap-libraries-ok
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: x
spec:
  matchConstraints:
    resourceRules:
    - operations:
      - CREATE
      apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - pods
  validations:
  - expression: quantity(variables.a).isLessThan(quantity('2Gi')) && cidr('10.0.0.0/8').containsIP('10.0.0.1') && [1].all(i, v, v > i)
  variables:
  - name: a
    expression: object.?spec.?x.orValue('1Gi')
---
# vap-not-bool
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: x
spec:
  matchConstraints:
    resourceRules:
    - operations:
      - CREATE
      apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - pods
  validations:
  - expression: '''a'''
---
# vap-reason
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: x
spec:
  matchConstraints:
    resourceRules:
    - operations:
      - CREATE
      apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - pods
  validations:
  - expression: 'true'
    reason: Denied
---
# vap-variable-name
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: x
spec:
  matchConstraints:
    resourceRules:
    - operations:
      - CREATE
      apiGroups:
      - ''
      apiVersions:
      - v1
      resources:
      - pods
  validations:
  - expression: 'true'
  variables:
  - name: my-var
    expression: "1"
