package server_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestSizeLimits(t *testing.T) {
	s, e := apiserver.Shared(t, newest), newEngine(t, newest)
	for _, c := range []struct {
		template string
		largest  int
	}{
		{rule.ConfigMap("a: §"), 1 << 20}, {rule.Manifest("v1", "Secret", "stringData: {a: §}"), 1 << 20},
		{rule.Manifest("v1", "ConfigMap", "  annotations: {a: §}"), 256<<10 - 1}, {rule.Container("args: [§]"), 3 << 20},
	} {
		for _, size := range []int{c.largest - 200, c.largest, c.largest + 1} {
			text := strings.Replace(c.template, "§", strings.Repeat("x", size), 1)
			if r, problem := s.Create(t, []byte(text)), firstError(judge(t, e, text)); r.OK() != (problem == nil) {
				t.Errorf("%d bytes in\n%s: the server says %.200v, and we say %+v", size, c.template, r, problem)
			}
		}
	}
}

func TestWhatTheServerPrintsHasNoFinding(t *testing.T) {
	s := apiserver.Shared(t, newest)
	for _, format := range []string{"yaml", "json", "kyaml"} {
		t.Setenv("KUBECTL_KYAML", "true")
		dump, err := s.Kubectl(t, nil, "get", "-A", "--show-managed-fields", "-o", format,
			"all,clusterroles,clusterrolebindings,roles,rolebindings,namespaces,configmaps,endpointslices,priorityclasses,flowschemas,apiservices,leases")
		if findings := tools.Check(t, dump, "--kube-version", newest); err != nil || len(findings) > 0 || len(dump) < 100_000 {
			t.Errorf("%s: %v %+v", format, err, findings[:min(len(findings), 5)])
		}
	}
}
