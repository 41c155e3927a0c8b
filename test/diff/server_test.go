package diff_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
)

// cluster has what all samples share.
var cluster struct {
	sync.Mutex
	kinds     string
	installed []string
	// answers is by the JSON of an object.
	answers sync.Map
}

// servedKinds gives what Helm would ask a cluster for. The first call comes before any CRD is installed.
func servedKinds(t *testing.T) string {
	cluster.Lock()
	defer cluster.Unlock()
	if cluster.kinds != "" {
		return cluster.kinds
	}
	server := apiserver.Shared(t, version)
	var discovery struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}
	decode(t, server.Get(t, "/apis").Body, &discovery)
	paths := map[string]string{"v1": "/api/v1"}
	for _, group := range discovery.Groups {
		for _, v := range group.Versions {
			paths[v.GroupVersion] = "/apis/" + v.GroupVersion
		}
	}
	var kinds []string
	for groupVersion, path := range paths {
		var list struct{ Resources []struct{ Kind string } }
		decode(t, server.Get(t, path).Body, &list)
		kinds = append(kinds, groupVersion)
		for _, resource := range list.Resources {
			kinds = append(kinds, groupVersion+"/"+resource.Kind)
		}
	}
	cluster.kinds = strings.Join(kinds, ",")
	return cluster.kinds
}

func decode(t *testing.T, data []byte, into any) {
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatalf("%v: %.2000s", err, data)
	}
}

func encode(t *testing.T, o object) []byte {
	data, err := json.Marshal(o)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// installDefinitions installs the CRDs among some objects that others of them need.
func installDefinitions(t *testing.T, objects []object) {
	servedKinds(t)
	cluster.Lock()
	defer cluster.Unlock()
	for _, crd := range objects {
		kind, name := crd.at("spec").at("names").text("kind"), crd.identity().name
		isNeeded := crd.text("kind") == "CustomResourceDefinition" && slices.ContainsFunc(objects, func(o object) bool { return o.text("kind") == kind })
		// The server would call a webhook for a conversion.
		hasWebhook := crd.at("spec").at("conversion").text("strategy") == "Webhook"
		if isNeeded && !hasWebhook && !slices.Contains(cluster.installed, name) && store(t, crd).refusal == "" {
			cluster.installed = append(cluster.installed, name)
			apiserver.Shared(t, version).InstallCRD(t, encode(t, crd))
		}
	}
}

// answer has the object as it is written where the server does not take it, or cannot say.
type answer struct {
	id      identity
	leaves  []leaf
	refusal string
}

// store asks for a dry run.
func store(t *testing.T, o object) answer {
	data := encode(t, o)
	if known, isKnown := cluster.answers.Load(string(data)); isKnown {
		return known.(answer)
	}
	a := answer{id: o.identity(), leaves: o.leaves()}
	// A Namespace or a CRD may be there already, for other objects. Then the server only judges it.
	mayExist := a.id.kind == "Namespace" || a.id.kind == "CustomResourceDefinition"
	response := apiserver.Shared(t, version).Create(t, data)
	isBuiltIn := !strings.Contains(o.text("apiVersion"), ".")
	isRefused := slices.Contains([]int{http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError}, response.Status)
	switch {
	case strings.Contains(response.Message, "not configured on this cluster"):
		// Other clusters have IPv6.
	case isRefused, response.Status == 0 && isBuiltIn:
		a.refusal = response.Message
	case mayExist:
		a.id.namespace = "default"
	case response.OK():
		stored := withoutAllocated(t, response, o)
		a.id, a.leaves = stored.identity(), stored.leaves()
	}
	cluster.answers.Store(string(data), a)
	return a
}

func withoutAllocated(t *testing.T, response apiserver.Response, written object) (stored object) {
	text, metadata := string(response.Body), object(response.Object()).at("metadata")
	// A Job has both in its labels.
	if uid := metadata.text("uid"); uid != "" {
		text = strings.ReplaceAll(text, uid, "")
	}
	if written.at("metadata").text("name") == "" {
		text = strings.ReplaceAll(text, metadata.text("name"), "")
	}
	decode(t, []byte(text), &stored)
	delete(stored, "status")
	for _, key := range []string{"creationTimestamp", "generation", "managedFields", "resourceVersion", "uid"} {
		delete(stored.at("metadata"), key)
	}
	if stored.text("kind") != "Service" {
		return stored
	}
	if written.at("spec").text("clusterIP") == "" {
		delete(stored.at("spec"), "clusterIP")
		delete(stored.at("spec"), "clusterIPs")
	}
	ports, _ := stored.at("spec")["ports"].([]any)
	writtenPorts, _ := written.at("spec")["ports"].([]any)
	for i, port := range writtenPorts {
		if fields, _ := port.(map[string]any); fields["nodePort"] == nil {
			delete(ports[i].(map[string]any), "nodePort")
		}
	}
	return stored
}
