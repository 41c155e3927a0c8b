package consumers_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

var (
	typedSeed    = flag.Uint64("typed-seed", 1, "the seed for the slips in typed resources")
	typedMutants = flag.Int("typed-mutants", 8, "how many of each typed resource get slips")
)

// request is what the provider has sent for one resource, and what the server has said to that.
type request struct {
	object string
	answer apiserver.Response
}

// relay asks a server about each create as a dry run. It then refuses the provider, which so waits for nothing.
type relay struct {
	t        *testing.T
	server   *apiserver.Server
	mutex    sync.Mutex
	requests map[string]request
}

func (r *relay) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	body, _ := io.ReadAll(in.Body)
	answer := r.server.Do(r.t, in.Method, in.URL.Path+"?dryRun=All", in.Header.Get("Content-Type"), body)
	w.Header().Set("Content-Type", "application/json")
	if in.Method == http.MethodGet {
		_, _ = w.Write(answer.Body)
		return
	}
	w.WriteHeader(http.StatusTeapot)
	name, object, err := normalized(body)
	if err != nil {
		r.t.Error(err)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.requests[name] = request{object, answer}
}

// normalized takes protobuf or YAML. It fills in the server's defaults, and sorts the lists that the provider holds as sets.
func normalized(body []byte) (name, object string, err error) {
	decoded, kind, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
	if err != nil {
		return "", "", err
	}
	text, err := json.Marshal(decoded)
	if err != nil {
		return "", "", err
	}
	metadata, err := meta.Accessor(decoded)
	if err != nil {
		return "", "", err
	}
	resource := schema.Newest().Resource(kind.GroupVersion().String(), kind.Kind)
	root := stored.Of(new(syntax.Parser).JSON(string(text)).Root, resource, schema.Newest()).Root
	return metadata.GetAnnotations()[marker], strings.Join(linesOf(root, ""), "\n"), nil
}

var sets = []string{"accessModes", "apiGroups", "loadBalancerSourceRanges", "resourceNames", "resources", "values", "verbs", "imagePullSecrets", "secrets", "sources"}

func linesOf(n *syntax.Node, path string) (lines []string) {
	for child := range n.Children() {
		step := child.Step()
		if n.Kind == syntax.List && slices.Contains(sets, n.Name()) {
			step = "*"
		}
		lines = append(lines, linesOf(child, path+"/"+step)...)
	}
	if lines == nil {
		return []string{path + " " + string(n.AppendCanonical(nil))}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// apply gives the requests for the resources of a module, and removes the files that Terraform's own validation refuses.
func (tf terraform) apply(t *testing.T, files map[string]string) (dir string, requests map[string]request) {
	r := &relay{t: t, server: tf.server, requests: map[string]request{}}
	front := httptest.NewServer(r)
	defer front.Close()
	dir = tf.module(t)
	tools.Write(t, dir, "main.tf", fmt.Sprintf("provider \"kubernetes\" {\n  host = %q\n}\n", front.URL))
	for name, text := range files {
		tools.Write(t, dir, name+".tf", text)
	}

	var validation struct {
		Diagnostics []struct {
			Severity string
			Range    struct{ Filename string }
		}
	}
	if err := json.Unmarshal([]byte(tools.Exec(t, tf.command(dir, "validate", "-json")).Stdout), &validation); err != nil {
		t.Fatal(err)
	}
	for _, problem := range validation.Diagnostics {
		if problem.Severity == "error" {
			_ = os.Remove(filepath.Join(dir, problem.Range.Filename)) // a file may have several
		}
	}
	if outcome := tf.run(t, dir, "apply", "-auto-approve"); len(r.requests) == 0 || strings.Contains(outcome.Stderr, "panic:") {
		_, crash, _ := strings.Cut(outcome.Stderr, "panic:")
		t.Fatalf("the apply fails as a whole: %.1500s\n%.1500s", crash, outcome.Stderr)
	}
	return dir, r.requests
}

// ourObjects gives those of a module by their markers. One with a value of the wrong type is not among them.
func ourObjects(t *testing.T, dir string) map[string]string {
	objects := map[string]string{}
	for _, document := range strings.Split(tools.Run(t, "", "render", "--show-secrets", "--kube-version", newest, dir).Stdout, "\n---\n") {
		if name, object, err := normalized([]byte(document)); err == nil {
			objects[name] = object
		}
	}
	return objects
}

func TestTypedResourcesAreReadAsTheProviderSendsThem(t *testing.T) {
	tf := newTerraform(t, apiserver.Shared(t, newest), "terraform=1.15.5", "terraform", "3.1.0")
	cases := typedCases(t, rand.New(rand.NewPCG(*typedSeed, 0)), *typedMutants)
	dir, requests := tf.apply(t, cases)
	ours, errors := ourObjects(t, dir), map[string]string{}
	for _, f := range tools.Check(t, "", "--kube-version", newest, dir) {
		// A dry run makes no Pods.
		if f.Severity == "error" && f.Rule != "pod-refused" {
			errors[strings.TrimSuffix(filepath.Base(f.File), ".tf")] = f.Message
		}
	}

	refused, caught := 0, 0
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		sent, isSent := requests[name]
		switch {
		case strings.HasSuffix(name, "_0") && !sent.answer.OK():
			t.Errorf("the sample %s is refused: %v", name, sent.answer)
		case !isSent:
			continue
		case sent.answer.OK() && errors[name] != "":
			t.Errorf("a false error: %s\n%s", errors[name], cases[name])
		case sent.answer.OK():
		case errors[name] != "":
			refused, caught = refused+1, caught+1
		default:
			refused++
			t.Logf("%s is missed: %v", name, sent.answer)
		}
		if ours[name] != sent.object {
			t.Errorf("%s differs. Only ours has %q, and only the provider's %q", name, linesOnlyIn(ours[name], sent.object), linesOnlyIn(sent.object, ours[name]))
		}
	}
	t.Logf("%d resources, %d sent, %d refused, %d caught", len(cases), len(requests), refused, caught)
	if refused < len(requests)/5 || caught*10 < refused*9 {
		t.Error("too few are refused, or too few of those caught")
	}
}

func TestEqualItemsOfASetCountAsOne(t *testing.T) {
	tf := newTerraform(t, apiserver.Shared(t, newest), "terraform=1.15.5", "terraform", "3.1.0")
	dir, requests := tf.apply(t, map[string]string{"sets": tools.Read(t, "testdata/typed/sets.tf")})
	ours := ourObjects(t, dir)
	for name, isTaken := range map[string]bool{"folded": true, "apart": false, "listed": false} {
		sent := requests[name]
		if sent.answer.OK() != isTaken || ours[name] != sent.object {
			t.Errorf("%s gets %v. Ours is\n%s\nand the provider's\n%s", name, sent.answer, ours[name], sent.object)
		}
	}
	for _, f := range tools.Check(t, "", "--kube-version", newest, dir) {
		if f.Severity == "error" && f.Name == "folded" {
			t.Errorf("a false error: %s", f.Message)
		}
	}
}

func linesOnlyIn(text, other string) []string {
	return slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(strings.Split(other, "\n"), line) })
}

func TestRepairedTypedResourcesAreTaken(t *testing.T) {
	tf := newTerraform(t, apiserver.Shared(t, newest), "terraform=1.15.5", "terraform", "3.1.0")
	faulty, want := tools.Read(t, "testdata/typed/faulty.tf"), tools.Read(t, "testdata/typed/repaired.tf")
	dir := t.TempDir()
	file := tools.Write(t, dir, "main.tf", faulty)
	if outcome := tools.Run(t, "", "fix", "--unsafe", "--fail-on", "warning", "--kube-version", newest, dir); outcome.Status != 0 || tools.Read(t, file) != want {
		t.Fatalf("%v\n%s", outcome, tools.Read(t, file))
	}
	tools.Must(t, exec.Command(tf.program, "fmt", "-check", "-diff", dir))

	files := map[string]string{"repaired": want}
	for i, resource := range parseHCL(t, faulty).Body().Blocks() {
		files[fmt.Sprint("faulty", i)] = strings.ReplaceAll(string(resource.BuildTokens(nil).Bytes()), `"case_`, `"faulty_`)
	}
	_, requests := tf.apply(t, files)
	for i := range len(files) - 1 {
		before, after := requests[fmt.Sprint("faulty_", i)].answer, requests[fmt.Sprint("case_", i)].answer
		if before.OK() || !after.OK() {
			t.Errorf("resource %d gets %v before its repair, and %v after", i, before, after)
		}
	}
}
