{{- if and .Values.budget.enabled (.Capabilities.APIVersions.Has "budgets.example.com/v1") }}
apiVersion: policy/v1beta1{{/* fault */}}
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app: web
{{- end }}
