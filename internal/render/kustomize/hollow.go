package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The schemas of CRDs are most of the bytes of many builds, and kustomize's cost grows with the square of their depth.
// It changes one only where a patch or a field path names its key. If none does, a token stands in for each schema.

const (
	schemaKey  = "openAPIV3Schema"
	tokenStart = "kubetrue-schema-"
)

// hollow is a file with tokens in the place of its schemas.
type hollow struct {
	text string
	// schemas has the JSON of each, by its token.
	schemas map[string]string
}

type (
	hollowKey cache.Key
	fullKey   string
)

func hollowOf(files *render.Files, file *render.File) hollow {
	h, _ := render.DeriveByContent(files, hollowKey(file.Key()), func() (hollow, error) {
		h := hollow{schemas: map[string]string{}}
		var edits []edit.Edit
		for offset, doc := range file.Scan() {
			for _, schema := range schemasIn(doc) {
				if text, isPlain := plainJSON(doc, schema); isPlain {
					token := fmt.Sprintf("%s%x", tokenStart, sha256.Sum256([]byte(text)))
					h.schemas[token] = text
					edits = append(edits, edit.Edit{Start: offset + int(schema.Start), End: offset + int(schema.End), Text: syntax.Quote(token)})
				}
			}
		}
		h.text = edit.Splice(file.Text, edits)
		return h, nil
	})
	return h
}

func schemasIn(doc *syntax.Document) (schemas []*syntax.Node) {
	if doc.Root.Get("kind").Str() != "CustomResourceDefinition" {
		return nil
	}
	for version := range doc.Root.At("spec", "versions").Children() {
		if schema := version.At("schema", schemaKey); schema.Type() == syntax.Map {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// plainJSON fails on all that kustomize's reader of YAML might take otherwise than kubectl's, and on a variable.
func plainJSON(doc *syntax.Document, schema *syntax.Node) (text string, isPlain bool) {
	if len(doc.Aliases) > 0 || len(doc.Overrides) > 0 || strings.Contains(doc.Source(schema), "${") {
		return "", false
	}
	for n := range schema.All() {
		if mayBeReadOtherwise(n) {
			return "", false
		}
	}
	data, err := schema.AppendJSON(make([]byte, 0, schema.End-schema.Start))
	return string(data), err == nil
}

func mayBeReadOtherwise(n *syntax.Node) bool {
	hasOddKey := n.Key != nil && n.Key.Kind != syntax.String
	if hasOddKey || n.IsTagged() || n.HasMerge() {
		return true
	}
	if n.Style != syntax.Plain || !n.IsScalar() {
		return false
	}
	isOddlySpelled := n.Kind != syntax.String && !json.Valid([]byte(n.Text))
	return isOddlySpelled || syntax.IsTimestamp(n.Text)
}

// hollowOut gives the texts that kustomize gets in the place of some files. It notes their schemas.
func (b *Build) hollowOut() map[string]string {
	texts, schemas := map[string]string{}, map[string]string{}
	if strings.Contains(b.job.Settings.text(render.Value.JSON), schemaKey) {
		return nil
	}
	isResource := map[string]bool{}
	for _, l := range b.layers {
		for _, r := range l.resources {
			isResource[r.path] = true
		}
	}
	for _, l := range b.layers {
		for _, path := range l.reads {
			isResource[path] = false
		}
	}
	for path, file := range b.reads {
		if !strings.Contains(file.Text, schemaKey) {
			continue
		}
		if !isResource[path] {
			return nil
		}
		if file.Encoding == syntax.UTF8 {
			h := hollowOf(b.files, file)
			texts[path] = h.text
			maps.Copy(schemas, h.schemas)
		}
	}
	b.schemas = schemas
	return texts
}

// fill puts the schemas back into an object.
func (b *Build) fill(text string) string {
	if !strings.Contains(text, tokenStart) {
		return b.files.Intern(text)
	}
	full, _ := render.DeriveByContent(b.files, fullKey(text), func() (string, error) {
		var pairs []string
		for token, schema := range b.schemas {
			if strings.Contains(text, token) {
				pairs = append(pairs, syntax.Quote(token), schema, token, schema)
			}
		}
		return strings.NewReplacer(pairs...).Replace(text), nil
	})
	return full
}
