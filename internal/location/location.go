// Package location finds JSON Schemas in the folders and URL templates that kubeconform's users have.
package location

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Finder looks through locations in order.
type Finder struct {
	templates []string
	release   schema.Release
	web       web
}

// New checks the locations, and reads none of them yet. "default" stands for the embedded schemas, and is passed over.
func New(locations []string, release schema.Release) (*Finder, error) {
	f := &Finder{release: release, web: newWeb()}
	for _, location := range locations {
		switch _, err := f.expand(location, "", "", ""); {
		case err != nil:
			return nil, err
		case location == "default":
		case strings.Contains(location, "{{") || strings.HasSuffix(location, ".json"):
			f.templates = append(f.templates, location)
		default:
			if _, err := os.Stat(location); err != nil && !isURL(location) {
				return nil, fmt.Errorf("schema location: %w", err)
			}
			for _, layout := range layouts {
				f.templates = append(f.templates, strings.TrimSuffix(location, "/")+"/"+layout)
			}
		}
	}
	return f, nil
}

// layouts are those of kubernetes-json-schema, the CRDs catalog, and openapi2jsonschema.
var layouts = []string{
	"{{.NormalizedKubernetesVersion}}-standalone-strict/{{.ResourceKind}}{{.KindSuffix}}.json",
	"master-standalone-strict/{{.ResourceKind}}{{.KindSuffix}}.json",
	"{{.NormalizedKubernetesVersion}}-standalone/{{.ResourceKind}}{{.KindSuffix}}.json",
	"master-standalone/{{.ResourceKind}}{{.KindSuffix}}.json",
	"{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
	"{{.ResourceKind}}{{.KindSuffix}}.json",
	"{{.ResourceKind}}_{{.ResourceAPIVersion}}.json",
}

func isURL(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

func (f *Finder) expand(template, group, version, kind string) (string, error) {
	stem, _, _ := strings.Cut(group, ".")
	values := map[string]string{
		".NormalizedKubernetesVersion": "v" + f.release.String() + ".0", ".StrictSuffix": "-strict", ".Group": group,
		".ResourceKind": strings.ToLower(kind), ".ResourceAPIVersion": version, ".KindSuffix": strings.ToLower("-" + stem + "-" + version),
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(template, "{{")
		if out.WriteString(before); !found {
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
	// A manifest must not steer the search to another folder or host.
	if name := group + " " + version + " " + kind; strings.Contains(name, "..") || strings.ContainsAny(name, `/\?#%@:`+"\x00") {
		return nil, nil
	}
	for _, template := range f.templates {
		place, _ := f.expand(template, group, version, kind) // New has tried it
		read := os.ReadFile
		if isURL(place) {
			read = f.web.get
		}
		data, err := read(place)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			data, err = asJSON(data, withoutSecrets(place))
		}
		return data, err
	}
	return nil, nil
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
