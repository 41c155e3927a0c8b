// Package execute runs kustomize's own library in the sandbox, on files that it is handed.
package execute

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"k8s.io/utils/lru"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// JobName is that of Build in the sandbox.
const JobName = "kustomize"

// Request is one build.
type Request struct {
	Dir string
	// Files has all that the build may read, by absolute path. Links has where the paths lead that cross one.
	Files, Links map[string]string
	// These are for the objects that hold a "${". In YAML, the quotes decide the type of what is put in.
	WantsJSON, WantsYAML bool
}

// Response has the objects in the order of their sources, or else the error.
type Response struct {
	Objects []Object
	Error   string
	// YAMLError is set where one cannot be printed as that.
	YAMLError string
}

// ForSubstitution gives the response with YAML as the text of each object that has it.
func (r Response) ForSubstitution() Response {
	if r.YAMLError != "" {
		return Response{Error: r.YAMLError}
	}
	for i, o := range r.Objects {
		r.Objects[i].Text = cmp.Or(o.YAML, o.Text)
	}
	return r
}

// Object is one that the build gives.
type Object struct {
	APIVersion, Kind, Name, Namespace string
	// Text is JSON. An object with a "${" has each only if the request wants it.
	Text, YAML string
	// Spellings has the numbers and booleans that their authors wrote otherwise.
	Spellings []Spelling
}

// Spelling is such as 1.10 for 1.1, at a path of keys and indexes.
type Spelling struct {
	Path []string
	Text string
}

// offline is a second lock: no URL reaches a build, and the sandbox has no git.
type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("a build downloads nothing")
}

var cutOff = sync.OnceFunc(func() { http.DefaultTransport = offline{} })

// address is one in memory, which would make the same failure read otherwise in each process.
var address = lazy.Regexp(`&\{0x[0-9a-f]+`)

// Build runs with plugins off. Which files may be read has been decided before.
func Build(request Request) (response Response) {
	cutOff()
	defer func() {
		if cause := recover(); cause != nil {
			response = Response{Error: fmt.Sprint("kustomize crashes: ", cause)}
		}
		// kustomize keeps a build's own schema in a global.
		if openapi.GetSchemaVersion() != defaultSchema() {
			openapi.ResetOpenAPI()
		}
	}()
	defaultSchema()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(newFileSystem(request), request.Dir)
	if err != nil {
		return Response{Error: address().ReplaceAllString(err.Error(), "&{")}
	}
	for _, r := range built.Resources() {
		object, err := printObject(r)
		if err != nil {
			return Response{Error: err.Error()}
		}
		if request.WantsYAML && response.YAMLError == "" && strings.Contains(object.Text, "${") {
			if object.YAML, err = yamlOf(object.Text); err != nil {
				response.YAMLError = err.Error()
			}
			if !request.WantsJSON {
				object.Text = ""
			}
		}
		response.Objects = append(response.Objects, object)
	}
	return response
}

var defaultSchema = sync.OnceValue(openapi.GetSchemaVersion)

func printObject(r *resource.Resource) (Object, error) {
	text, err := jsonOf(&r.RNode)
	object := Object{APIVersion: r.GetApiVersion(), Kind: r.GetKind(), Name: r.GetName(), Namespace: r.GetNamespace(), Text: string(text)}
	object.addSpellings(r.YNode(), nil)
	return object, err
}

// printed has the YAML of the latest objects by their JSON, since the overlays of one base share most.
var printed = lru.New(512)

func yamlOf(json string) (string, error) {
	if text, isKnown := printed.Get(json); isKnown {
		return text.(string), nil
	}
	text, err := sigsyaml.JSONToYAML([]byte(json))
	if err == nil && len(text) < 64<<10 {
		printed.Add(json, string(text))
	}
	return string(text), err
}

func (o *Object) addSpellings(n *yaml.Node, path []string) {
	switch n.Kind {
	case yaml.MappingNode:
		for i := 0; i+1 < len(n.Content); i += 2 {
			o.addSpellings(n.Content[i+1], append(path, n.Content[i].Value))
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			o.addSpellings(item, append(path, strconv.Itoa(i)))
		}
	default:
		if isRespelled(n) {
			o.Spellings = append(o.Spellings, Spelling{Path: append([]string(nil), path...), Text: n.Value})
		}
	}
}

func isRespelled(n *yaml.Node) bool {
	tag := n.ShortTag()
	if n.Style != 0 || tag == yaml.NodeTagString || tag == yaml.NodeTagNull {
		return false
	}
	return !isSpelledAsJSON(n)
}
