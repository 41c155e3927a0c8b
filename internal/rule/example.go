package rule

import "strings"

// Manifest writes an example object named "web", with lines after its metadata.
func Manifest(apiVersion, kind string, lines ...string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata:\n  name: web\n" + strings.Join(lines, "\n") + "\n"
}

// Pod writes an example Pod with these lines as its spec.
func Pod(spec ...string) string { return withSpec("Pod", spec) }

// Service writes an example Service with these lines as its spec.
func Service(spec ...string) string { return withSpec("Service", spec) }

func withSpec(kind string, spec []string) string {
	return Manifest("v1", kind, "spec:\n  "+strings.Join(spec, "\n  "))
}

// Container writes an example Pod with these lines in its one container.
func Container(lines ...string) string {
	return Pod("containers:", "- name: web", "  image: nginx", "  "+strings.Join(lines, "\n    "))
}

// PodWith writes an example Pod with one container, and these lines after it in the spec.
func PodWith(spec ...string) string {
	return Pod(append([]string{"containers:", "- name: web", "  image: nginx"}, spec...)...)
}

// Deployment writes an example Deployment with these lines as the spec of its Pods.
func Deployment(spec ...string) string {
	return Manifest("apps/v1", "Deployment", "spec:", "  selector: {matchLabels: {app: web}}", "  template:",
		"    metadata: {labels: {app: web}}", "    spec:\n      "+strings.Join(spec, "\n      "))
}

// ConfigMap writes an example ConfigMap with these lines as its data.
func ConfigMap(data ...string) string {
	return Manifest("v1", "ConfigMap", "data:\n  "+strings.Join(data, "\n  "))
}

// Widget writes an example custom resource with these lines as its spec.
func Widget(spec ...string) string {
	return Manifest("example.com/v1", "Widget", "spec:\n  "+strings.Join(spec, "\n  "))
}

// WidgetCRD defines Widget, with these lines as the schema of its spec.
func WidgetCRD(schema ...string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            ` + strings.Join(schema, "\n            ") + "\n"
}
