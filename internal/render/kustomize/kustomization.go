// Package kustomize builds kustomizations with kustomize's own library, and traces
// what they give back to the bases, patches, generators and settings.
package kustomize

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// FileNames are those that mark a folder as a kustomization.
var FileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// FileIn gives the path of a folder's kustomization, or "".
func FileIn(files *render.Files, dir string) string {
	for _, name := range FileNames {
		if path := filepath.Join(dir, name); isFile(files, path) {
			return path
		}
	}
	return ""
}

func isFile(files *render.Files, path string) bool { return files.Stat(path) == disk.PlainFile }

// Settings are fields of a kustomization, by their keys in lower case, since kustomize reads them in any.
// A list or a map may have several parts, which are joined.
type Settings map[string][]render.Value

// Add gives a field one more part, if that is set.
func (s Settings) Add(key string, value render.Value) {
	if value.IsSet() {
		key = strings.ToLower(key)
		s[key] = append(slices.Clip(s[key]), value)
	}
}

// AddItem gives a list one more item.
func (s Settings) AddItem(key string, item render.Value) {
	s.Add(key, render.Derived("["+item.JSON()+"]", item.Doc.File, func(f render.Clue) render.Origin {
		return item.TraceBelow(1, f)
	}))
}

// with lays other settings over these, as `kustomize edit` would.
func (s Settings) with(others Settings) Settings {
	joined := maps.Clone(s)
	for key, parts := range others {
		joined[key] = slices.Concat(s[key], parts)
	}
	if images := others.items("images"); images != nil {
		joined.drop("images", func(own render.Value) bool {
			isNamesake := func(image render.Value) bool { return field(image, "name").Str() == field(own, "name").Str() }
			return !slices.Contains(images, own) && slices.ContainsFunc(images, isNamesake)
		})
	}
	return joined
}

// drop takes some items out of a list.
func (s Settings) drop(key string, isDropped func(render.Value) bool) {
	items := s.items(key)
	if !slices.ContainsFunc(items, isDropped) {
		return
	}
	delete(s, key)
	for _, item := range slices.DeleteFunc(items, isDropped) {
		s.AddItem(key, item)
	}
}

// Own gives the entries or items of a field in a folder's kustomization.
func Own(files *render.Files, dir, key string) []render.Value {
	file, err := files.Read(cmp.Or(FileIn(files, dir), filepath.Join(dir, FileNames[0])))
	if err != nil {
		return nil
	}
	return settingsOf(file.Root()).items(key)
}

// scalar gives a field of which only the last part counts.
func (s Settings) scalar(key string) render.Value {
	parts := s[strings.ToLower(key)]
	if len(parts) == 0 {
		return render.Value{}
	}
	return parts[len(parts)-1]
}

// items gives the entries or items of some fields, in order.
func (s Settings) items(keys ...string) (items []render.Value) {
	for _, key := range keys {
		for _, part := range s[strings.ToLower(key)] {
			items = slices.AppendSeq(items, part.Items())
		}
	}
	return items
}

// settingsOf reads a kustomization, or the configuration of a built-in transformer.
func settingsOf(root render.Value) Settings {
	s := Settings{}
	if root.Type() == syntax.Map {
		for entry := range root.Items() {
			s.Add(entry.Name(), entry)
		}
	}
	return s
}

// field follows keys as kustomize does.
func field(v render.Value, keys ...string) render.Value { return v.FieldInAnyCase(keys...) }

// text writes the settings as JSON. For each item of a list, and each other field, spell gives its text, or "" to leave it out.
func (s Settings) text(spell func(render.Value) string) string {
	// An empty list keeps kustomize from refusing a kustomization as empty.
	fields := map[string]string{"resources": "[]"}
	for key := range s {
		var texts []string
		last := s.scalar(key)
		items := s.items(key)
		for i, item := range items {
			isNamesake := func(later render.Value) bool { return later.Name() == item.Name() }
			if last.Kind == syntax.Map && slices.ContainsFunc(items[i+1:], isNamesake) {
				continue
			}
			text := spell(item)
			if text != "" && last.Kind == syntax.Map {
				text = syntax.Quote(item.Name()) + ":" + text
			}
			if text != "" {
				texts = append(texts, text)
			}
		}
		switch {
		case last.Kind == syntax.List:
			fields[key] = "[" + strings.Join(texts, ",") + "]"
		case last.Kind == syntax.Map && texts != nil:
			fields[key] = "{" + strings.Join(texts, ",") + "}"
		case last.Kind != syntax.Map && spell(last) != "":
			fields[key] = spell(last)
		}
	}
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		entries = append(entries, syntax.Quote(key)+":"+fields[key])
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// IsComponent reports whether a kustomization can only be a part of another.
func IsComponent(file *render.File) bool { return field(file.Root(), "kind").Str() == "Component" }

// IsKustomization tells the file from one of the same name that is Flux's object, or a template.
func IsKustomization(file *render.File) bool {
	apiVersion := field(file.Root(), "apiVersion").Str()
	isObject := strings.Contains(apiVersion, "fluxcd.io") || len(file.Heads()) > 1
	return !isObject && !file.IsTemplate()
}

// Image is an entry of images.
type Image = types.Image

// AddImage gives the images one more entry, all of which comes from one place.
func (s Settings) AddImage(image Image, at render.Spot) {
	text, _ := json.Marshal([]Image{image}) // it is all strings
	s.Add("images", render.Literal(string(text), at))
}
