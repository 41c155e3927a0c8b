// Package jsonschema finds JSON Schemas in the folders and URL templates that kubeconform's users have.
package jsonschema

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Finder looks through locations in order.
type Finder struct {
	// OnDownload is told of each address before it is asked, and OnDoubt of a schema that is not used for want of its group.
	OnDownload, OnDoubt func(place string)

	templates []template
	// version is what kubeconform calls the normalized one.
	version string
	web     *fetch.Client
}

type template struct {
	text string
	// guessed is set on a layout that the user did not name, and whose paths have no group.
	guessed bool
}

// New checks the locations, and reads none of them yet. "default" stands for the embedded
// schemas, and is passed over. The Kubernetes version is as the user gave it, or "".
func New(locations []string, version string) (*Finder, error) {
	ignore := func(string) {}
	f := &Finder{OnDownload: ignore, OnDoubt: ignore, version: normalized(version), web: fetch.New(ignore)}
	for _, location := range locations {
		if location == "default" {
			continue
		}
		if err := f.check(location); err != nil {
			return nil, err
		}
		folder := strings.TrimSuffix(location, "/") + "/"
		switch {
		case namesFile(location):
			f.templates = append(f.templates, template{text: location})
		case strings.Contains(location, "{{"):
			f.templates = append(f.templates, template{text: folder + layouts[0]}, template{text: location})
		default:
			for _, layout := range layouts {
				f.templates = append(f.templates, template{text: folder + layout})
			}
			f.templates = append(f.templates, template{text: folder + grouplessLayout, guessed: true})
		}
	}
	return f, nil
}

// normalized completes 1.34 to v1.34.0, since schema folders are named after a patch release.
func normalized(version string) string {
	version = strings.TrimPrefix(strings.TrimSpace(version), "v")
	switch {
	case version == "":
		return "master"
	case strings.Count(version, ".") == 1:
		version += ".0"
	}
	return "v" + version
}

func namesFile(location string) bool {
	if isURL(location) {
		location, _, _ = strings.Cut(location, "?")
	}
	return strings.HasSuffix(location, ".json") || strings.HasSuffix(location, "json") && strings.Contains(location, "{{")
}

// check refuses a location that can hold no schema, since every kind would then pass unchecked.
func (f *Finder) check(location string) error {
	if _, err := f.expand(location, "", "", ""); err != nil || isURL(location) {
		return err
	}
	fixedPart, _, isTemplate := strings.Cut(location, "{{")
	if isTemplate {
		fixedPart = filepath.Dir(fixedPart + "x")
	}
	if _, err := os.Stat(fixedPart); err != nil {
		return fmt.Errorf("schema location: %w", err)
	}
	return nil
}

// grouplessLayout is that of openapi2jsonschema.
const grouplessLayout = "{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"

// layouts are those of kubernetes-json-schema and the CRDs catalog. The first is kubeconform's default.
var layouts = []string{
	"{{.NormalizedKubernetesVersion}}-standalone-strict/{{.ResourceKind}}{{.KindSuffix}}.json",
	"master-standalone-strict/{{.ResourceKind}}{{.KindSuffix}}.json",
	"{{.NormalizedKubernetesVersion}}-standalone/{{.ResourceKind}}{{.KindSuffix}}.json",
	"master-standalone/{{.ResourceKind}}{{.KindSuffix}}.json",
	"{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
	"{{.ResourceKind}}{{.KindSuffix}}.json",
}

func isURL(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

func (f *Finder) expand(template, group, version, kind string) (string, error) {
	stem, _, _ := strings.Cut(group, ".")
	values := map[string]string{
		".NormalizedKubernetesVersion": f.version, ".StrictSuffix": "-strict", ".Group": group,
		".ResourceKind": strings.ToLower(kind), ".ResourceAPIVersion": version, ".KindSuffix": strings.ToLower("-" + stem + "-" + version),
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{{")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		name, after, closed := strings.Cut(rest, "}}")
		value, known := values[strings.TrimSpace(name)]
		if !known || !closed {
			return "", fmt.Errorf("a schema location has the unknown variable %q", name)
		}
		out.WriteString(value)
		template = after
	}
}

// Find gives a kind's schema as JSON, or nil if no location has it.
func (f *Finder) Find(group, version, kind string) ([]byte, error) {
	if steers(group + " " + version + " " + kind) {
		return nil, nil
	}
	tried := map[string]bool{}
	for _, t := range f.templates {
		place, _ := f.expand(t.text, group, version, kind) // New has tried it
		if tried[place] {
			continue
		}
		tried[place] = true
		data, err := f.read(place)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		} else if err != nil {
			return nil, err
		}
		groups := groupsOf(data)
		switch {
		case slices.Contains(groups, group):
			return data, nil
		case groups != nil:
		case t.guessed && filepath.Base(filepath.Dir(place)) != group:
			f.OnDoubt(withoutSecrets(place))
		default:
			return data, nil
		}
	}
	return nil, nil
}

// steers reports whether a name from a manifest could lead the search to another folder or host.
func steers(name string) bool {
	return strings.Contains(name, "..") || strings.ContainsAny(name, `/\?#%@:`+"\x00")
}

// groupsOf gives the API groups that a schema says it is for.
func groupsOf(data []byte) (groups []string) {
	root := new(syntax.Parser).JSON(syntax.View(data)).Root
	for id := range root.Get("x-kubernetes-group-version-kind").Children() {
		groups = append(groups, id.Get("group").Str())
	}
	apiVersion := root.At("properties", "apiVersion")
	values := slices.Collect(apiVersion.Get("enum").Children())
	values = append(values, apiVersion.Get("const"), apiVersion.Get("default"))
	for _, value := range values {
		if group, _ := schema.SplitAPIVersion(value.Str()); group != "" {
			groups = append(groups, group)
		}
	}
	if group := root.At("spec", "group").Str(); group != "" {
		groups = append(groups, group) // of a CRD
	}
	return groups
}

func (f *Finder) read(place string) ([]byte, error) {
	if isURL(place) {
		return f.download(place)
	}
	if info, err := os.Stat(place); err == nil && info.IsDir() {
		return nil, fs.ErrNotExist
	}
	data, err := disk.Read(place, maxSchema)
	if err != nil {
		return nil, err
	}
	return asJSON(data, place)
}

func asJSON(data []byte, name string) ([]byte, error) {
	text, _, err := syntax.Decode(data)
	doc := new(syntax.Parser).JSON(text)
	if doc.Err != nil {
		doc = new(syntax.Parser).YAML(text)
	}
	if doc.Root.Type() != syntax.Map {
		return nil, fmt.Errorf("%s: %w", name, cmp.Or(err, errors.New("this is no JSON Schema")))
	}
	return doc.Root.AppendJSON(nil)
}
