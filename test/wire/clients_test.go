// Package wire_test runs real clients through kubetrue against real API servers.
package wire_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

const (
	newest      = "1.34"
	newestJava  = "27.0.1"
	namespaced  = "/api/v1/namespaces/default/"
	definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
)

func TestMain(m *testing.M) { apiserver.Main(m) }

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.2000s", part, text)
		}
	}
}

// rescues shows that a program fails alone with the server's refusal, and works under `kubetrue run`.
func rescues(t *testing.T, s *apiserver.Server, refusal string, command ...string) {
	t.Helper()
	env := []string{"KUBECONFIG=" + s.Kubeconfig}
	alone := tools.Exec(t, tools.Command(env, command[0], command[1:]...))
	wantIn(t, alone.String(), refusal)
	if alone.Status == 0 {
		t.Fatal("the program works without kubetrue")
	}
	helped := tools.Exec(t, tools.Command(env, tools.Kubetrue(t), append([]string{"run", "--"}, command...)...))
	wantIn(t, helped.Stderr, "kubetrue: repaired")
	if helped.Status != 0 {
		t.Fatalf("the program fails with kubetrue:\n%v", helped)
	}
}

func TestOldPythonReplacesWhatItRead(t *testing.T) {
	t.Parallel()
	// The websocket-client that it asks for no longer builds.
	python := filepath.Join(tools.Pip(t, "PyYAML==5.3.1 urllib3<2 six python-dateutil google-auth requests websocket-client", "--no-deps kubernetes==3.0.0"), "python")
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: v1, kind: Service, metadata: {name: ledger}, spec: {ports: [{port: 80, targetPort: 5000}]}}`))
	s.Store(t, []byte(`{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: ledger}, spec: {podSelector: {}, ingress: [{ports: [{port: 5000}]}]}}`))
	// On a current Python, this client cannot decode a CA that is in the kubeconfig itself.
	withCAFile := &apiserver.Server{Kubeconfig: kubeconfigFor(t, s, fmt.Sprintf("token: %q", s.Token))}
	rescues(t, withCAFile, "must contain at least one letter", python, "testdata/replace.py", "service")
	rescues(t, withCAFile, "must contain at least one letter", python, "testdata/replace.py", "policy")
	wantIn(t, string(s.Get(t, namespaced+"services/ledger").Body), `"targetPort":5000`)
	wantIn(t, string(s.Get(t, "/apis/networking.k8s.io/v1/namespaces/default/networkpolicies/ledger").Body), `"port":5000`)
}

func createsBoth(t *testing.T, name string, command ...string) {
	s := apiserver.Shared(t, newest)
	rescues(t, s, "cannot unmarshal number", append(command, "env")...)
	rescues(t, s, "must contain at least one letter", append(command, "port")...)
	wantIn(t, string(s.Get(t, namespaced+"pods/"+name).Body), `"value":"1234"`)
	wantIn(t, string(s.Get(t, namespaced+"services/"+name).Body), `"targetPort":5000`)
}

// python gives the command that runs a script with the newest client, and node does the same.
func python(t *testing.T, script string) []string {
	return []string{filepath.Join(tools.Pip(t, "kubernetes==37.0.3"), "python"), "testdata/" + script}
}

func node(t *testing.T, script string) []string {
	// A module's imports are looked for beside it.
	copied := tools.Write(t, tools.Npm(t, "@kubernetes/client-node@2.0.2"), script, tools.Read(t, "testdata", script))
	return []string{filepath.Join(tools.Conda(t, "nodejs=24"), "node"), copied}
}

func TestNewestPython(t *testing.T) {
	t.Parallel()
	createsBoth(t, "python", python(t, "create.py")...)
}

func TestNewestNode(t *testing.T) {
	t.Parallel()
	createsBoth(t, "node", node(t, "create.mjs")...)
}

// java compiles a program against a version of the client, and gives the command that runs it.
func java(t *testing.T, version, class string, args ...string) []string {
	jars, classes := tools.Maven(t, "io.kubernetes:client-java:"+version), t.TempDir()
	tools.Must(t, tools.Command(nil, "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", jars, "-d", classes, "testdata/"+class+".java"))
	return append([]string{"java", "-XX:TieredStopAtLevel=1", "-cp", jars + ":" + classes, class}, args...)
}

func TestOldJavaSendsACount(t *testing.T) {
	t.Parallel()
	s := apiserver.Shared(t, newest)
	rescues(t, s, "a valid percent string", java(t, "5.0.0", "DaemonSet")...)
	wantIn(t, string(s.Get(t, "/apis/apps/v1/namespaces/default/daemonsets/agent").Body), `"maxUnavailable":1`)
}

func TestJavaSendsEmpties(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, server, name, podRefusal, crdRefusal string }{
		{"20.0.0", newest, "java20", "Overhead", "dependencies"},
		{newestJava, newest, "java", "Overhead", "dependencies"},
		{newestJava, "1.25", "java", "unknown field", "unknown field"},
	} {
		t.Run(c.client+" on "+c.server, func(t *testing.T) {
			t.Parallel()
			s, command := apiserver.Shared(t, c.server), java(t, c.client, "Create")
			rescues(t, s, c.podRefusal, append(command, "pod", c.name)...)
			rescues(t, s, c.crdRefusal, append(command, "crd", c.name)...)
			wantIn(t, string(s.Get(t, definitions+"/things."+c.name+".example.com").Body), `"subresources":{"status":{}}`)
		})
	}
}
