package server_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/mutants"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// update is an object before and after a change.
type update struct{ name, before, after string }

// verdicts has, by the index of an update, whether it is refused. Those whose first object is refused are left out.
type verdicts map[int]bool

// tryUpdates gives each update to kubectl apply, and to both kinds of history. Their objects must have different names.
func tryUpdates(t *testing.T, s *apiserver.Server, updates []update, args ...string) (server, sinceCommit, inCluster verdicts) {
	dir := t.TempDir()
	write := func(i int, text string) { tools.Write(t, dir, fmt.Sprintf("update-%d.yaml", i), text) }
	for i, u := range updates {
		write(i, u.before)
	}
	neverStored := apply(t, s, dir)
	tools.Commit(t, dir)

	for i, u := range updates {
		write(i, u.after)
	}
	refused := apply(t, s, dir, "--dry-run=server")
	server = verdicts{}
	for i := range updates {
		if !neverStored[i] {
			server[i] = refused[i]
		}
	}

	args = append(args, "--kube-version", s.Version, dir)
	return server, refusedBy(t, append(args, "--since", "HEAD")), refusedBy(t, append(args, "--cluster", "--kubeconfig", s.Kubeconfig))
}

var updateFile = regexp.MustCompile(`update-(\d+)\.yaml`)

func indexesIn(text string) verdicts {
	found := verdicts{}
	for _, match := range updateFile.FindAllStringSubmatch(text, -1) {
		i, _ := strconv.Atoi(match[1])
		found[i] = true
	}
	return found
}

// apply gives the files that are refused.
func apply(t *testing.T, s *apiserver.Server, dir string, args ...string) verdicts {
	// kubectl names the file of an error only where there are several.
	refused := rule.ConfigMap("bad key: x")
	_, err := s.Kubectl(t, []byte(refused+"---\n"+refused), append([]string{"apply", "--filename=-", "--filename", dir}, args...)...)
	return indexesIn(err.Error())
}

func refusedBy(t *testing.T, args []string) verdicts {
	var files strings.Builder
	for _, f := range tools.Check(t, "", args...) {
		// A dry run does not show what becomes of the Pods.
		if f.Severity == "error" && f.Rule != rule.PodRefused.Name {
			files.WriteString(f.File)
		}
	}
	return indexesIn(files.String())
}

// renamed gives an object as JSON, with a name of its own.
func renamed(t *testing.T, text string, number int) string {
	var object map[string]any
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	metadata := object["metadata"].(map[string]any)
	metadata["name"] = fmt.Sprint("update-", number)
	delete(metadata, "namespace")
	return encode(object)
}

// Each folder has an old.yaml and a new.yaml.
func TestUpdates(t *testing.T) {
	var updates []update
	folders, _ := filepath.Glob("testdata/updates/*")
	for i, dir := range folders {
		updates = append(updates, update{dir, renamed(t, tools.Read(t, dir, "old.yaml"), i), renamed(t, tools.Read(t, dir, "new.yaml"), i)})
	}
	server, sinceCommit, inCluster := tryUpdates(t, apiserver.Start(t, newest), updates)
	if len(server) < len(updates) || len(updates) == 0 {
		t.Fatalf("%d of %d objects were stored", len(server), len(updates))
	}
	for i, refused := range server {
		if sinceCommit[i] != refused || inCluster[i] != refused {
			t.Errorf("%s: refused is %v, --since says %v, and --cluster %v", updates[i].name, refused, sinceCommit[i], inCluster[i])
		}
	}
}

// These kinds would change what the server does with the others, or have a name that follows from their fields.
var unfitForUpdates = []string{
	"Namespace", "ResourceQuota", "LimitRange", "APIService", "CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// mutatedUpdates leads from seeds to mutants that are valid on their own, and back.
func mutatedUpdates(t *testing.T, crd string) (updates []update) {
	e, random := newEngine(t, newest, crd), rand.New(rand.NewPCG(1, 2))
	files, _ := filepath.Glob(filepath.Join(tools.Root(t), "internal/rules/mutants/testdata/seeds/*.yaml"))
	for _, file := range append(files, "testdata/update-seeds.yaml") {
		for _, seed := range tools.Documents(tools.Read(t, file)) {
			family, err := mutants.Of(seed, e.Release, e.Catalog)
			if err != nil {
				t.Fatal(err)
			}
			if family == nil || slices.Contains(unfitForUpdates, family[0].Change) {
				continue
			}

			for _, m := range validSample(t, e, family, random) {
				u := update{"to " + m.Change, renamed(t, seed, len(updates)), renamed(t, m.JSON(), len(updates))}
				if random.IntN(2) == 0 {
					u = update{"from " + m.Change, u.after, u.before}
				}
				updates = append(updates, u)
			}
		}
	}
	return updates
}

func validSample(t *testing.T, e engine.Engine, family []mutants.Mutant, random *rand.Rand) (sample []mutants.Mutant) {
	kind := family[0].Change
	for _, i := range random.Perm(len(family)) {
		m := family[i]
		isBookkeeping := strings.HasPrefix(m.Change, kind+".metadata") || strings.HasPrefix(m.Change, kind+".status")
		if len(sample) < sampleSize(20, 200) && !isBookkeeping && firstError(judge(t, e, m.JSON())) == nil {
			sample = append(sample, m)
		}
	}
	return sample
}

func TestMutatedUpdates(t *testing.T) {
	const crdFile = "testdata/update-crd.yaml"
	s, crd := apiserver.Start(t, newest), tools.Read(t, crdFile)
	s.InstallCRD(t, []byte(crd))
	updates := mutatedUpdates(t, crd)
	server, sinceCommit, inCluster := tryUpdates(t, s, updates, "--crds", crdFile)

	for history, ours := range map[string]verdicts{"--since": sinceCommit, "--cluster": inCluster} {
		refusals, caught := 0, 0
		for i, refused := range server {
			switch {
			case refused && ours[i]:
				refusals++
				caught++
			case refused:
				refusals++
				t.Logf("%s misses the update %s", history, updates[i].name)
			case ours[i]:
				t.Errorf("%s has a false error for the update %s", history, updates[i].name)
			}
		}
		t.Logf("%s: %d updates, %d refused, %d caught", history, len(server), refusals, caught)
		if caught*100 < refusals*95 || refusals == 0 {
			t.Errorf("%s catches fewer than 95%% of the refusals", history)
		}
	}
}

func TestObjectsThatCannotBeRead(t *testing.T) {
	s := apiserver.Start(t, newest)
	s.Store(t, []byte(rule.Manifest("rbac.authorization.k8s.io/v1", "ClusterRole",
		"rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list]}]")))
	s.Store(t, []byte(rule.Manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding",
		"roleRef: {kind: ClusterRole, name: web}", "subjects: [{kind: Group, name: 'system:authenticated'}]")))
	s.Store(t, []byte(rule.Manifest("v1", "Secret", "type: example.com/before")))
	changed := rule.Manifest("v1", "Secret", "type: example.com/after")

	args := []string{"check", "--cluster", "--kubeconfig", s.Kubeconfig, "-"}
	if outcome := tools.Run(t, changed, args...); outcome.Status != 1 {
		t.Errorf("with the right to read: %v", outcome)
	}
	outcome := tools.Run(t, changed, append(args, "--context", "guest")...)
	if outcome.Status != 0 || !strings.Contains(outcome.Stderr, "does not let this user get secrets") {
		t.Errorf("without it: %v", outcome)
	}
}
