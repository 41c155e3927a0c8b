package update_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func job(container string) string {
	return rule.Manifest("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: web, "+container+"}]}}}")
}

func pod(requests string) string {
	return rule.Manifest("v1", "Pod", "spec: {containers: [{name: web, image: nginx, resources: {limits: {cpu: 1}, requests: "+requests+"}}]}")
}

func claim(size, status string) string {
	return rule.Manifest("v1", "PersistentVolumeClaim", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}", status)
}

// test/server holds these rules against a server. Here are the states that one without controllers never reaches, and the places.
func TestUpdates(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		isStored            bool
		want                string
	}{
		{"a default is written out", job("image: nginx"), job("image: nginx, imagePullPolicy: Always"), false, ""},
		{"a default follows the tag", job("image: nginx:1"), job("image: nginx:1, imagePullPolicy: Always"), false, "error spec.template.spec.containers[0].imagePullPolicy"},
		{"a null is warned of, and gives way to a default", pod("{cpu: 1000m}"), pod("{cpu: null}"), false, "warning spec.containers[0].resources.requests.cpu"},
		{"a field is removed", job("image: nginx, tty: true"), job("image: nginx"), false, "error spec.template.spec.containers[0].tty"},
		{"somebody else has set a field", job("image: nginx, tty: true"), job("image: nginx"), true, ""},
		{"a value is not known", job("image: nginx"), job("image: '${IMAGE}'"), false, ""},
		{"a claim grows", claim("1Gi", ""), claim("2Gi", ""), false, ""},
		{"a claim shrinks", claim("1Gi", ""), claim("1G", ""), false, "error spec.resources.requests.storage"},
		{"a bound claim grows", claim("1Gi", "status: {phase: Bound, capacity: {storage: 1Gi}}"), claim("2Gi", ""), true, ""},
		{"a pending claim grows", claim("1Gi", "status: {phase: Pending}"), claim("2Gi", ""), true, "error spec.resources.requests.storage"},
		{"an address is chosen late", rule.Service("ports: [{port: 80}]"), rule.Service("ports: [{port: 80}]", "clusterIP: 10.0.0.9"), false, "warning spec.clusterIP"},
	} {
		earlier := &rule.Earlier{Node: new(syntax.Parser).YAML(c.before).Root, IsStored: c.isStored}
		e := engine.Engine{Release: 34, Passes: engine.Passes(update.Pass()), History: func(*rule.Subject) *rule.Earlier { return earlier }}
		result, _, err := e.RunBytes(engine.Input{}, []byte(c.after))

		var got []string
		for _, f := range result.Findings {
			got = append(got, string(f.Severity)+" "+f.Path)
		}
		if err != nil || strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q (%v)", c.name, got, c.want, err)
		}
	}
}
