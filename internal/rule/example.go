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
