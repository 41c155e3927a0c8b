package apiserver

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// WithControllers is Shared with the controllers that make Pods, and a node for them. Nothing runs there.
func WithControllers(t testing.TB, version string) *Server {
	t.Helper()
	return sharedAs(t, version+" with controllers", func() *Server {
		s := launch(t, version, true, nil)
		var err error
		s.controllers, err = spawn(s.dir, filepath.Join(filepath.Dir(s.program), "kube-controller-manager"),
			"--kubeconfig="+s.Kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=2000", "--kube-api-burst=2000",
			"--controllers=deployment,replicaset,replicationcontroller,daemonset,statefulset,job,serviceaccount,resourcequota,ephemeral-volume")
		if err != nil {
			s.destroy()
			t.Fatal(err)
		}
		s.Store(t, []byte(`{"apiVersion":"v1","kind":"Node","metadata":{"name":"node"}}`))
		s.Do(t, http.MethodPatch, "/api/v1/nodes/node", "application/merge-patch+json", []byte(`{"spec":{"taints":null}}`))
		// Once the last policy with ConfigMaps for parameters is gone, later ones see no new ConfigMap.
		s.awaitPolicies(t)
		return s
	})
}

// awaitPolicies returns once all that are stored are in force. The server takes them in together, so one more shows that.
func (s *Server) awaitPolicies(t testing.TB) {
	t.Helper()
	name := "probe-" + strings.ToLower(rand.Text())
	object := fmt.Appendf(nil, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q}}`, name)
	s.Store(t, object)
	s.Store(t, fmt.Appendf(nil, `{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingAdmissionPolicy","metadata":{"name":%[1]q},"spec":{
		"paramKind":{"apiVersion":"v1","kind":"ConfigMap"},"validations":[{"expression":"false","message":"in force"}],"matchConstraints":{"resourceRules":[
		{"apiGroups":[""],"apiVersions":["v1"],"operations":["CREATE"],"resources":["configmaps"],"resourceNames":[%[1]q]}]}}}`, name))
	s.Store(t, fmt.Appendf(nil, `{"apiVersion":"admissionregistration.k8s.io/v1","kind":"ValidatingAdmissionPolicyBinding","metadata":{"name":%[1]q},"spec":{
		"policyName":%[1]q,"validationActions":["Deny"],"paramRef":{"name":%[1]q,"namespace":"default","parameterNotFoundAction":"Allow"}}}`, name))
	eventually(t, "the policies are in force", func() bool { return strings.Contains(s.Create(t, object).Message, "in force") })
}

// object is as much of one as a deployment has to know.
type object struct {
	APIVersion, Kind string
	Metadata         struct {
		Name, Namespace, UID string
		OwnerReferences      []struct{ UID string }
	}
	Spec   struct{ JobTemplate map[string]any }
	Status struct{ Hard map[string]string }
	// These are an event's.
	Reason, Message string
	InvolvedObject  struct{ UID string }
}

func parse[T any](t testing.TB, text []byte) (value T) {
	t.Helper()
	text, err := toJSON(text)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (s *Server) list(t testing.TB, path string) []object {
	return parse[struct{ Items []object }](t, s.Get(t, path).Body).Items
}

var (
	controllerKinds = []string{"Deployment", "ReplicaSet", "ReplicationController", "DaemonSet", "StatefulSet", "Job", "CronJob"}
	controlKinds    = []string{
		"Namespace", "ServiceAccount", "LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass", "StorageClass", "ConfigMap",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	}
)

// Deploy puts all controls among some documents in place, and then stores the others. It gives for each why it or its Pods are refused, or "".
// The Namespaces stay, and what is in them, but all that could refuse is taken away when the test ends.
func (s *Server) Deploy(t testing.TB, documents []string) (refusals []string) {
	t.Helper()
	objects := make([]object, len(documents))
	for i, document := range documents {
		objects[i] = parse[object](t, []byte(document))
	}
	refusals = make([]string, len(documents))
	for _, kind := range controlKinds {
		for i, o := range objects {
			if o.Kind == kind {
				refusals[i] = s.put(t, o, documents[i]).Message
			}
		}
	}
	s.awaitControls(t, objects)

	waiting := map[string]int{}
	for i, o := range objects {
		if slices.Contains(controlKinds, o.Kind) {
			continue
		}
		answer := s.put(t, o, documents[i])
		if answer.OK() && o.Kind == "CronJob" {
			answer = s.runOnce(t, o)
		}
		if refusals[i] = answer.Message; answer.OK() && slices.Contains(controllerKinds, o.Kind) {
			waiting[parse[object](t, answer.Body).Metadata.UID] = i
		}
	}
	for uid, refusal := range s.awaitPods(t, waiting) {
		refusals[waiting[uid]] = refusal
	}
	return refusals
}

// put takes the place of any namesake.
func (s *Server) put(t testing.TB, o object, document string) Response {
	collection, _ := s.Path(t, o.APIVersion, o.Kind, o.Metadata.Namespace)
	path := collection + "/" + o.Metadata.Name
	if o.Kind == "Namespace" {
		s.namespaces.Store(o.Metadata.Name, true)
		apply := func(document string) Response {
			return s.Do(t, http.MethodPatch, path+"?fieldManager=test&force=true", "application/apply-patch+yaml", []byte(document))
		}
		t.Cleanup(func() {
			apply(fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","metadata":{"name":%q}}`, o.Metadata.Name))
		})
		return apply(document)
	}
	t.Cleanup(func() { s.Do(t, http.MethodDelete, path+"?propagationPolicy=Background", "", nil) })
	return s.post(t, []byte(document), "?fieldValidation=Strict")
}

// runOnce does what `kubectl create job --from` does.
func (s *Server) runOnce(t testing.TB, cron object) Response {
	job := object{APIVersion: "batch/v1", Kind: "Job", Metadata: cron.Metadata}
	metadata := map[string]string{"name": cron.Metadata.Name, "namespace": cron.Metadata.Namespace}
	text, _ := json.Marshal(map[string]any{"apiVersion": job.APIVersion, "kind": job.Kind, "metadata": metadata, "spec": cron.Spec.JobTemplate["spec"]})
	return s.put(t, job, string(text))
}

// awaitControls waits for what the controllers add: each Namespace's account, and the status without which a quota refuses nothing.
func (s *Server) awaitControls(t testing.TB, objects []object) {
	for _, o := range objects {
		s.Path(t, o.APIVersion, o.Kind, o.Metadata.Namespace)
	}
	eventually(t, "the accounts and quotas are ready", func() bool {
		isNew := func(quota object) bool { return quota.Status.Hard == nil }
		accounts := s.list(t, "/api/v1/serviceaccounts?fieldSelector=metadata.name=default")
		return len(accounts) == len(s.list(t, "/api/v1/namespaces")) && !slices.ContainsFunc(s.list(t, "/api/v1/resourcequotas"), isNew)
	})
	s.awaitPolicies(t)
}

// awaitPods takes the UIDs of some workloads. It gives "" for each that gets a Pod, and else its controller's complaint.
func (s *Server) awaitPods(t testing.TB, workloads map[string]int) map[string]string {
	outcomes := map[string]string{}
	eventually(t, "each workload has a Pod or a complaint", func() bool {
		owners := map[string]string{}
		for _, set := range s.list(t, "/apis/apps/v1/replicasets") {
			for _, owner := range set.Metadata.OwnerReferences {
				owners[set.Metadata.UID] = owner.UID
			}
		}
		note := func(uid, outcome string) {
			for _, uid := range []string{uid, owners[uid]} {
				if _, isAwaited := workloads[uid]; isAwaited {
					outcomes[uid] = outcome
				}
			}
		}
		// The Pods are read last, since a later one may be refused where the first was not.
		for _, event := range s.list(t, "/api/v1/events?fieldSelector=type=Warning") {
			if event.Reason == "FailedCreate" || event.Reason == "ReplicaSetCreateError" {
				note(event.InvolvedObject.UID, event.Message)
			}
		}
		for _, pod := range s.list(t, "/api/v1/pods") {
			for _, owner := range pod.Metadata.OwnerReferences {
				note(owner.UID, "")
			}
		}
		return len(outcomes) == len(workloads)
	})
	return outcomes
}

// AwaitEphemeralClaim gives "" once a namespace has a claim, or else the complaint of the controller that makes it.
func (s *Server) AwaitEphemeralClaim(t testing.TB, namespace string) (refusal string) {
	t.Helper()
	path := "/api/v1/namespaces/" + namespace
	eventually(t, "there is a claim or a complaint", func() bool {
		for _, event := range s.list(t, path+"/events?fieldSelector=reason=FailedBinding") {
			refusal = event.Message
		}
		return refusal != "" || len(s.list(t, path+"/persistentvolumeclaims")) > 0
	})
	return refusal
}
