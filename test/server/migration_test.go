package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
	"sigs.k8s.io/yaml"
)

// oldAPIs makes 1.17 serve the workloads that 1.16 switched off.
const oldAPIs = "--runtime-config=apps/v1beta1=true,apps/v1beta2=true,extensions/v1beta1/deployments=true," +
	"extensions/v1beta1/daemonsets=true,extensions/v1beta1/replicasets=true,extensions/v1beta1/networkpolicies=true"

func migrated(t *testing.T, text string) (finding.Result, string) {
	e := newEngine(t, newest)
	e.Fix, e.Unsafe = true, true
	return repair(t, e, text)
}

// A server that has both versions stores the same for the old object as for our migration of it.
func TestMigrationsAreThoseOfOldServers(t *testing.T) {
	for file, start := range map[string][]string{"workloads": {"1.17", oldAPIs}, "extensions": {"1.21"}, "metrics": {"1.23"}} {
		t.Run(file, func(t *testing.T) {
			old := apiserver.Start(t, start[0], start[1:]...)
			for _, before := range tools.Documents(tools.Read(t, tools.Root(t), "internal/rules/migrate/testdata", file+".yaml")) {
				_, after := migrated(t, before)
				stored(t, apiserver.Shared(t, newest), after)
				// A CRD says in another way that it keeps unknown fields.
				if !strings.Contains(before, "kind: CustomResourceDefinition") {
					wantSame(t, readAs(t, old, after, after), readAs(t, old, before, after))
				}
			}
		})
	}
}

func TestOtherMigrationsAreAccepted(t *testing.T) {
	for _, after := range tools.Documents(tools.Read(t, tools.Root(t), "internal/rules/migrate/testdata/others.unsafe")) {
		if !strings.Contains(after, "policy/v1beta1") {
			stored(t, apiserver.Shared(t, newest), after)
		}
	}
}

// readAs stores an object, reads it in the version of another text, and deletes it.
func readAs(t *testing.T, s *apiserver.Server, text, model string) map[string]any {
	var head struct {
		APIVersion, Kind string
		Metadata         struct{ Name string }
	}
	if err := yaml.Unmarshal([]byte(model), &head); err != nil {
		t.Fatal(err)
	}
	s.Store(t, []byte(text))
	path, _ := s.Path(t, head.APIVersion, head.Kind, "")
	path += "/" + head.Metadata.Name
	object := s.Get(t, path).Object()
	s.Do(t, http.MethodDelete, path+"?propagationPolicy=Background", "", nil)

	object["metadata"] = object["metadata"].(map[string]any)["labels"]
	return object
}

func TestRemovedVersionsOfTheCorpus(t *testing.T) {
	s, count := apiserver.Shared(t, newest), 0
	for _, sample := range tools.Corpus(t) {
		if sample.Verdict != "unserved" || strings.HasSuffix(sample.Kind, "List") {
			continue
		}
		result, after := migrated(t, sample.Text)
		if strings.Count(after, "#") != strings.Count(sample.Text, "#") {
			t.Errorf("%s loses a comment:\n%s", sample.Name, after)
		}
		answer, left := s.Create(t, []byte(after)), firstError(result)
		switch {
		case answer.OK():
			count++
		case left == nil || !strings.Contains(left.Message, "no successor") && !strings.Contains(left.Message, "needs a person"):
			t.Errorf("%s: the server says %v, and we say %+v", sample.Name, answer, left)
		}
	}
	t.Logf("%d are accepted after their migration", count)
	if count == 0 {
		t.Error("none is migrated")
	}
}
