package server_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func namespaceWith(name, labels string) string {
	return "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: " + name + "\n  labels: {" + labels + "}\n"
}

func inNamespace(name, manifest string) string {
	return strings.Replace(manifest, "  name: web\n", "  name: web\n  namespace: "+name+"\n", 1)
}

const baseline = "pod-security.kubernetes.io/enforce: baseline"

var onHost = rule.Deployment("hostPID: true", "containers: [{name: web, image: nginx, resources: {requests: {memory: 1Gi}}}]")

func wantRules(t *testing.T, findings []tools.Finding, want ...string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, f.Severity+" "+f.Rule)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("want %q, and the findings are %+v", want, findings)
	}
}

func TestControlsComeFromTheCluster(t *testing.T) {
	s := apiserver.WithControllers(t, newest)
	limits := inNamespace("live", rule.Manifest("v1", "LimitRange", "spec: {limits: [{type: Container, default: {memory: 256Mi}}]}"))
	_, policies, _ := strings.Cut(tools.Read(t, "testdata/admission/cluster.yaml"), "provisioner: example.com/disk\n---\n")
	s.Deploy(t, append(tools.Documents(policies), namespaceWith("live", baseline+", policy: limits"), limits))
	args := []string{"--cluster", "--kubeconfig", s.Kubeconfig, "--namespace", "live", "-"}

	wantRules(t, tools.Check(t, onHost, args...), "error limit-range", "error pod-security")
	large := rule.Deployment("containers: [{name: web, image: nginx, resources: {limits: {memory: 1Gi}}}]")
	wantRules(t, tools.Check(t, large, args...), "error admission-policy")
	// What is about to be applied takes the place of the cluster's.
	wantRules(t, tools.Check(t, namespaceWith("live", "")+"---\n"+onHost, args...), "error limit-range")

	s.Deploy(t, []string{
		rule.Manifest("rbac.authorization.k8s.io/v1", "ClusterRole",
			`rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}, {apiGroups: [""], resources: [namespaces], verbs: [get]}]`),
		rule.Manifest("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "roleRef: {kind: ClusterRole, name: web}", "subjects: [{kind: User, name: guest}]"),
	})
	outcome := tools.Run(t, onHost, append([]string{"check", "--context", "guest"}, args...)...)
	if !strings.Contains(outcome.Stdout, " 1 error") || !strings.Contains(outcome.Stderr, "does not let this user list limitranges") {
		t.Errorf("with the right to get a Namespace alone: %v", outcome)
	}
}

func TestAnUpdateIsSparedWhatOnlyANewObjectIsRefusedFor(t *testing.T) {
	s := apiserver.WithControllers(t, newest)
	hold := func(text string, status int, want ...string) {
		t.Helper()
		wantRules(t, tools.Check(t, text, "--cluster", "--kubeconfig", s.Kubeconfig, "--namespace", "kept", "-"), want...)
		got := 0
		_, err := s.Kubectl(t, []byte(text), "apply", "--namespace", "kept", "--filename", "-")
		if exit, hasEnded := errors.AsType[*exec.ExitError](err); hasEnded {
			got = exit.ExitCode()
		} else if err != nil {
			t.Fatal(err)
		}
		if got != status {
			t.Errorf("kubectl ends with %d: %v", got, err)
		}
	}
	workload := func(container string) string { return rule.Deployment("containers: [{name: web, " + container + "}]") }
	service := func(ports string) string {
		return rule.Manifest("v1", "Service", "spec: {type: NodePort, ports: [{name: a, port: 80}"+ports+"]}")
	}

	s.Deploy(t, []string{namespaceWith("kept", "")})
	hold(workload("image: nginx:1, workingDir: /srv")+"---\n"+service(""), 0)
	if _, err := s.Kubectl(t, nil, "scale", "--namespace", "kept", "deployment/web", "--replicas=2"); err != nil {
		t.Fatal(err)
	}
	s.Deploy(t, tools.Documents(tools.Read(t, "testdata/admission/later.yaml")))

	hold(workload("image: nginx:2, workingDir: /srv"), 0, "warning admission-policy")
	hold(workload("image: nginx:2"), 1, "error admission-policy", "warning admission-policy")
	hold(strings.Replace(service(""), "port: 80", "port: 81", 1), 0, "warning resource-quota")
	hold(service(", {name: b, port: 82}"), 1, "error resource-quota")
}

func TestTheClaimOfAnEphemeralVolumeIsAdmitted(t *testing.T) {
	s := apiserver.WithControllers(t, newest)
	for _, c := range []struct {
		namespace, kind, spec, size string
		want                        []string
	}{
		{"scratch-large", "LimitRange", "{limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}", "2Gi", []string{"error limit-range"}},
		{"scratch-counted", "ResourceQuota", "{hard: {requests.storage: 1Gi}}", "2Gi", []string{"error resource-quota"}},
		{"scratch-small", "LimitRange", "{limits: [{type: PersistentVolumeClaim, max: {storage: 1Gi}}]}", "1Gi", nil},
	} {
		claim := "{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: " + c.size + "}}}}"
		workload := rule.Deployment("containers: [{name: web, image: nginx}]", "volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: "+claim+"}}]")
		documents := []string{
			namespaceWith(c.namespace, ""), inNamespace(c.namespace, rule.Manifest("v1", c.kind, "spec: "+c.spec)), inNamespace(c.namespace, workload),
		}
		wantRules(t, tools.Check(t, strings.Join(documents, "---\n"), "-"), c.want...)

		s.Deploy(t, documents)
		if refusal := s.AwaitEphemeralClaim(t, c.namespace); strings.Contains(refusal, "forbidden") != (c.want != nil) {
			t.Errorf("in %s the server says %q", c.namespace, refusal)
		}
	}
}

func TestDiffShowsWhatANewLabelWouldRefuseInTheCluster(t *testing.T) {
	s, dir := apiserver.WithControllers(t, newest), t.TempDir()
	if refusals := s.Deploy(t, []string{namespaceWith("running", ""), inNamespace("running", onHost)}); refusals[1] != "" {
		t.Fatal(refusals[1])
	}
	tools.Write(t, dir, "namespace.yaml", namespaceWith("running", ""))
	tools.Commit(t, dir)
	tools.Write(t, dir, "namespace.yaml", namespaceWith("running", baseline))
	t.Chdir(dir)

	outcome := tools.Run(t, "", "diff", "--cluster", "--kubeconfig", s.Kubeconfig)
	want := "namespace.yaml:5:48: warning: this would refuse new Pods of the Deployment running/web, which is in the cluster today, for spec.template.spec.hostPID"
	if !strings.Contains(outcome.Stdout, want) {
		t.Error(outcome)
	}

	// The same change may mend it.
	tools.Write(t, dir, "web.yaml", inNamespace("running", strings.Replace(onHost, "hostPID: true", "hostPID: false", 1)))
	wantRules(t, tools.Check(t, "", "--cluster", "--kubeconfig", s.Kubeconfig, "."))
}

func TestHelmRunsAHookBeforeAnAccountWithALaterName(t *testing.T) {
	s, dir := apiserver.WithControllers(t, newest), t.TempDir()
	const hook = "  annotations: {helm.sh/hook: pre-install}"
	tools.Write(t, dir, "Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
	tools.Write(t, dir, "templates/pod.yaml", rule.Manifest("v1", "Pod", hook, "spec: {serviceAccountName: web-account, containers: [{name: web, image: nginx}]}"))
	tools.Write(t, dir, "templates/account.yaml", strings.Replace(rule.Manifest("v1", "ServiceAccount", hook), "web", "web-account", 1))

	wantRules(t, tools.Check(t, "", dir), "error pod-refused")
	install := exec.Command(filepath.Join(tools.Helm(t), "helm"), "install", "web", dir, "--kubeconfig", s.Kubeconfig, "--timeout", "10s")
	if outcome := tools.Exec(t, install); !strings.Contains(outcome.Stderr, `serviceaccount "web-account" not found`) {
		t.Error(outcome)
	}
}
