// Package kubetrue finds and repairs what the Kubernetes API server would refuse
// or misread in YAML and JSON. It works offline, on bytes, and changes only the faulty ones.
//
// It has every rule of the command but those for CEL and Terraform. To repair
// requests on their way, see package transport.
package kubetrue

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Options are the settings of a Checker. The zero value is good.
type Options struct {
	// KubeVersion is such as "1.34" or "v1.34.3". Empty means the newest known.
	KubeVersion string
	// CRDs are texts with CustomResourceDefinitions. Those within an input are used anyway.
	CRDs [][]byte
	// Unsafe lets Fix also make the fixes that are likely guesses.
	Unsafe bool
	// Disable names the rules to switch off, with their fixes.
	Disable []string

	// Form is what the inputs are to the server.
	Form Form
	// APIVersion and Kind are for inputs that lack their own. A JSONPatch needs them.
	APIVersion, Kind string
}

// Form is a whole object, or a kind of patch.
type Form string

// The forms of input. In a patch, nulls and empties stay, and missing fields are no fault.
const (
	Object         Form = ""
	Apply          Form = "apply"
	MergePatch     Form = "merge"
	StrategicPatch Form = "strategic"
	JSONPatch      Form = "json-patch"
)

// Checker checks and repairs inputs. It is safe for concurrent use.
type Checker struct {
	engine engine.Engine
	input  engine.Input
}

// New makes a Checker.
func New(options Options) (*Checker, error) {
	form, known := map[Form]rule.Form{
		Object: rule.Object, Apply: rule.Apply, MergePatch: rule.MergePatch, StrategicPatch: rule.StrategicPatch, JSONPatch: rule.JSONPatch,
	}[options.Form]
	if !known {
		return nil, fmt.Errorf("unknown form %q", options.Form)
	}
	if form == rule.JSONPatch && (options.APIVersion == "" || options.Kind == "") {
		return nil, errors.New("a JSON Patch needs the APIVersion and Kind of its target")
	}
	c := &Checker{
		engine: engine.Engine{
			Release: schema.Newest(), Catalog: &schema.Catalog{}, Passes: engine.Passes(),
			Unsafe: options.Unsafe, ListFixed: true, ListEdits: true,
		},
		input: engine.Input{Form: form, APIVersion: options.APIVersion, Kind: options.Kind},
	}
	if options.KubeVersion != "" {
		release, err := schema.ParseRelease(options.KubeVersion)
		if err != nil {
			return nil, err
		}
		c.engine.Release, c.engine.IsReleaseNamed = release, true
	}
	for i, text := range options.CRDs {
		crds := engine.CRDs(string(text))
		if crds == nil {
			return nil, fmt.Errorf("CRDs[%d] has no CustomResourceDefinition that can be read", i)
		}
		c.engine.Catalog.Add(crds...)
	}
	return c, c.disable(slices.Clone(options.Disable))
}

func (c *Checker) disable(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(engine.Rules(c.engine.Passes), func(r *rule.Rule) bool { return r.Name == name }) {
			return fmt.Errorf("there is no rule %q", name)
		}
		c.engine.Ignore = func(_, _, _, rule string) bool { return slices.Contains(names, rule) }
	}
	return nil
}

// Check reports the faults of YAML or JSON with any number of documents.
// Text that cannot be read gives findings too. An error means that the job could not be done.
func (c *Checker) Check(data []byte) (Result, error) { return c.run(data, false) }

// Fix is Check, and repairs what it can. It never changes data.
func (c *Checker) Fix(data []byte) (Result, error) { return c.run(data, true) }

func (c *Checker) run(data []byte, fix bool) (Result, error) {
	e, in := c.engine, c.input
	e.Fix = fix
	var crds []schema.Definition
	if err := in.Survey(bytes.NewReader(data), engine.WatchCRDs(&crds)); err != nil {
		return Result{Output: data}, err
	}
	// The caller says that this is meant for Kubernetes, however broken it is.
	in.Unclaimed = false
	if crds != nil {
		// The input's own CRDs hold for it alone.
		e.Catalog = &schema.Catalog{Parent: e.Catalog}
		e.Catalog.Add(crds...)
	}
	done, output, err := e.RunBytes(in, data)
	return newResult(done, output), err
}
