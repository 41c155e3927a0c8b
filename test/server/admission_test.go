package server_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

var admissionSeed = flag.Uint64("admission-seed", 1, "the seed for the workloads that go through admission")

type object = map[string]any

func parsed[T any](t *testing.T, text string) (value T) {
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func printed(o object) string {
	text, _ := yaml.Marshal(o) // it has come from YAML
	return string(text)
}

// withValue follows a path through maps and lists, and makes what is not there. A nil value removes a key.
func withValue(holder any, path []string, value any) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(value)
	}
	if index, err := strconv.Atoi(path[0]); err == nil {
		items, _ := holder.([]any)
		if index == len(items) {
			items = append(items, nil)
		}
		items[index] = withValue(items[index], path[1:], value)
		return items
	}
	entries, isMap := holder.(object)
	if !isMap {
		entries = object{}
	}
	if entries[path[0]] = withValue(entries[path[0]], path[1:], value); entries[path[0]] == nil {
		delete(entries, path[0])
	}
	return entries
}

func set(o object, path string, value any) { withValue(o, strings.Split(path, "|"), value) }

// lottery deals each workload a Namespace of its own, with some controls.
type lottery struct {
	*testing.T
	*rand.Rand
	cluster  string
	policies []string
	choices  struct{ Labels, Ranges, Quotas []object }
	// files has one text for each workload, which comes last in it.
	files []string
}

func newLottery(t *testing.T) *lottery {
	l := &lottery{T: t, Rand: rand.New(rand.NewPCG(*admissionSeed, 25)), cluster: tools.Read(t, "testdata/admission/cluster.yaml")}
	l.choices = parsed[struct{ Labels, Ranges, Quotas []object }](t, tools.Read(t, "testdata/admission/namespaces.yaml"))
	for _, document := range tools.Documents(l.cluster) {
		if o := parsed[object](t, document); o["kind"] == "ValidatingAdmissionPolicy" {
			l.policies = append(l.policies, o["metadata"].(object)["name"].(string))
		}
	}
	return l
}

func pick[T any](l *lottery, among []T) T { return among[l.IntN(len(among))] }

func (l *lottery) deal(workload object) {
	var beside []object
	name := fmt.Sprintf("%s-%d", strings.ToLower(l.Name()[len("Test"):][:12]), len(l.files))
	namespace := object{"apiVersion": "v1", "kind": "Namespace", "metadata": object{"name": name}}
	if l.IntN(2) == 0 {
		set(namespace, "metadata|labels", pick(l, l.choices.Labels))
	}
	if l.IntN(3) == 0 {
		set(namespace, "metadata|labels|policy", pick(l, l.policies))
	}
	if l.IntN(3) == 0 {
		beside = append(beside, object{"apiVersion": "v1", "kind": "LimitRange", "metadata": object{"name": "range"}, "spec": pick(l, l.choices.Ranges)})
	}
	if l.IntN(3) == 0 {
		beside = append(beside, object{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": object{"name": "quota"}, "spec": pick(l, l.choices.Quotas)})
	}

	texts := []string{printed(namespace)}
	for _, o := range append(beside, workload) {
		set(o, "metadata|namespace", name)
		texts = append(texts, printed(o))
	}
	l.files = append(l.files, strings.Join(texts, "---\n"))
}

// hold compares one check of all files with what becomes of them in a cluster.
func (l *lottery) hold() {
	dir, documents := l.TempDir(), tools.Documents(l.cluster)
	tools.Write(l, dir, "cluster.yaml", l.cluster)
	var lasts []int
	for i, text := range l.files {
		tools.Write(l, dir, fmt.Sprintf("%d.yaml", i), text)
		documents = append(documents, tools.Documents(text)...)
		lasts = append(lasts, len(documents)-1)
	}
	errors := map[string]string{}
	for _, f := range tools.Check(l, "", "--kube-version", newest, dir) {
		if f.Severity == "error" {
			errors[filepath.Base(f.File)] = f.Message
		}
	}

	refusals := apiserver.WithControllers(l, newest).Deploy(l, documents)
	refused, caught := 0, 0
	for i, text := range l.files {
		refusal, message := refusals[lasts[i]], errors[fmt.Sprintf("%d.yaml", i)]
		switch {
		case refusal == "" && message != "":
			l.Errorf("false error: %s\n%s", message, text)
		case refusal == "":
		case message == "":
			refused++
			l.Logf("missed: %s\n%s", refusal, text)
		default:
			refused, caught = refused+1, caught+1
		}
	}
	l.Logf("%d workloads, %d get no Pod, %d caught", len(l.files), refused, caught)
	if caught*100 < refused*95 || refused < len(l.files)/5 || refused > len(l.files)*4/5 {
		l.Error("fewer than 95% are caught, or the sample is one-sided")
	}
}

const compliantTemplate = `
metadata: {labels: {app: web, team: shop}}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
  - name: web
    image: registry.example.com/web:1
    resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {cpu: 200m, memory: 128Mi}}
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
`

func (l *lottery) workloadAround(template object) object {
	kind := pick(l, []string{"Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Pod"})
	o := object{"apiVersion": "apps/v1", "kind": kind, "metadata": object{"name": "web"}, "spec": object{"template": template}}
	// A DaemonSet makes no Pod that fits no node.
	if kind == "DaemonSet" {
		set(template, "spec|nodeSelector", nil)
	}
	switch kind {
	case "Pod":
		o["apiVersion"], o["metadata"], o["spec"] = "v1", template["metadata"], template["spec"]
		set(o, "metadata|name", "web")
	case "ReplicationController":
		o["apiVersion"] = "v1"
	case "Job":
		o["apiVersion"] = "batch/v1"
		set(template, "spec|restartPolicy", "Never")
	case "CronJob":
		o["apiVersion"], o["spec"] = "batch/v1", object{"schedule": "@daily", "jobTemplate": object{"spec": o["spec"]}}
		set(template, "spec|restartPolicy", "OnFailure")
	case "StatefulSet":
		claim := object{"accessModes": []any{"ReadWriteOnce"}, "resources": object{"requests": object{"storage": pick(l, []string{"1Gi", "1024Mi", "10Gi"})}}}
		set(o, "spec|volumeClaimTemplates|0", object{"metadata": object{"name": "data"}, "spec": claim})
		set(o, "metadata|name", strings.Repeat("w", pick(l, []int{3, 3, 3, 3, 3, 3, 52, 58})))
		fallthrough
	case "Deployment", "ReplicaSet":
		set(o, "spec|replicas", pick(l, []any{nil, nil, 1.0, 2.0}))
		fallthrough
	default:
		set(o, "spec|selector|matchLabels|app", "web")
	}
	return o
}

func TestMutatedWorkloadsGetPodsJustWhereWeSaySo(t *testing.T) {
	l, changes := newLottery(t), parsed[[]object](t, tools.Read(t, "testdata/admission/changes.yaml"))
	for i := range sampleSize(3*len(changes), 20*len(changes)) {
		template, chosen := parsed[object](t, compliantTemplate), []object{changes[i%len(changes)]}
		if l.IntN(2) == 0 {
			chosen = append(chosen, pick(l, changes))
		}
		for _, change := range chosen {
			for _, path := range slices.Sorted(maps.Keys(change)) {
				set(template, path, change[path])
			}
		}
		l.deal(l.workloadAround(template))
	}
	l.hold()
}

func TestPublicWorkloadsGetPodsJustWhereWeSaySo(t *testing.T) {
	l := newLottery(t)
	var workloads []object
	for _, sample := range tools.Corpus(t) {
		if sample.Verdict != "accepted" || !strings.Contains(sample.Text, "containers:") || strings.Contains(sample.Text, "openAPIV3Schema") {
			continue
		}
		o := parsed[object](t, sample.Text)
		spec, _ := o["spec"].(object)
		isWorkload := slices.Contains([]any{"Deployment", "StatefulSet", "ReplicationController", "Job", "Pod"}, o["kind"])
		if isWorkload && spec["replicas"] != 0.0 && o["metadata"].(object)["name"] != nil {
			workloads = append(workloads, o)
		}
	}
	for range sampleSize(60, 1000) {
		o := runtime.DeepCopyJSON(pick(l, workloads))
		pod := o["spec"].(object)
		if template, isThere := pod["template"].(object); isThere {
			pod = template["spec"].(object)
		}
		// Their accounts are elsewhere.
		delete(pod, "serviceAccountName")
		delete(pod, "serviceAccount")
		l.deal(o)
	}
	l.hold()
}
