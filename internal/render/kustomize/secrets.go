package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Secrets gives the data of the Secrets among the sources, and all that generates, patches or replaces such.
func (b *Build) Secrets() (found render.Secrets) {
	for _, file := range b.reads {
		if file != nil {
			found.Join(Memo(b, file, writtenIn))
		}
	}
	for _, l := range b.layers {
		for _, g := range l.allGenerators() {
			if g.kind == "Secret" {
				b.addGenerated(&found, g)
			}
		}
		b.addChanges(&found, l)
		b.addSettings(&found, l)
		for _, chart := range l.charts {
			if chart.output != nil && chart.output.Tracer != nil {
				found.Join(chart.output.Secrets())
			}
		}
	}
	return found
}

// definesKindsOnly spares the largest files a tree.
func definesKindsOnly(file *render.File) bool {
	isOther := func(head render.Head) bool { return head.Kind != "CustomResourceDefinition" }
	return file.Heads() != nil && !slices.ContainsFunc(file.Heads(), isOther)
}

func writtenIn(file *render.File) (found render.Secrets) {
	if definesKindsOnly(file) {
		return found
	}
	isNear := secret.MayBeNear(file.Text)
	// A schema only describes secrets, and is most of the text of many builds.
	mayHaveOne := func(text string) bool {
		return !strings.Contains(text, "\nkind: CustomResourceDefinition\n") || secret.IsWrittenIn(text)
	}
	for _, doc := range file.DocumentsWhere(mayHaveOne) {
		if doc.Root.Get("kind").Str() == "CustomResourceDefinition" && !secret.IsWrittenIn(doc.Text) {
			continue
		}
		for n := range doc.Root.All() {
			if secret.IsNamedSo(n) {
				found.Spots = append(found.Spots, doc.Value(n).Whole()...)
			}
		}
		if !isNear || secret.Suspect(doc.Document, "", true) == secret.Cleared {
			continue
		}
		found.Doubtful = append(found.Doubtful, file.Path)
		for _, payload := range secret.Payload(doc.Document) {
			found.Spots = append(found.Spots, doc.Spot(payload.Start, payload.End))
		}
	}
	return found
}

func (b *Build) addGenerated(found *render.Secrets, g generator) {
	s := settingsOf(g.Value)
	// A misspelt key or a lost indent must not show a literal.
	for entry := range g.Items() {
		if !slices.Contains([]string{"name", "namespace", "type", "behavior", "files", "envs", "env"}, entry.Name()) {
			found.Spots = append(found.Spots, entry.Whole()...)
		}
	}
	for _, literal := range s.items("literals") {
		_, value, _ := strings.Cut(literal.Str(), "=")
		found.Texts = append(found.Texts, value)
	}
	for n := range g.All() {
		if file := b.reads[g.layer.paths[n]]; file != nil {
			found.Spots = append(found.Spots, file.All())
			for _, pair := range envPairs(file) {
				found.Texts = append(found.Texts, pair.Value.Text())
			}
		}
	}
	found.Doubtful = append(found.Doubtful, g.Doc.File.Path)
}

func (b *Build) addChanges(found *render.Secrets, l *layer) {
	for _, p := range b.patchesOf(l, slices.Concat(l.items("patchesStrategicMerge", "patches", "patchesJson6902"), l.transformers)) {
		if b.mayChangeSecret(p) {
			addValues(found, p.body)
		}
	}
	entries := l.items("replacements")
	for _, config := range l.transformers {
		entries = slices.AppendSeq(entries, field(config, "replacements").Items())
	}
	for _, replacement := range b.replacementsOf(l, entries) {
		selectsSecret := func(target render.Value) bool { return b.maySelectSecret(field(target, "select")) }
		if !slices.ContainsFunc(slices.Collect(field(replacement, "targets").Items()), selectsSecret) {
			continue
		}
		if copied := b.copied(l, replacement); copied.Node != nil {
			found.Add(copied)
		} else if b.output.Failure != nil || b.output.Lack != nil {
			b.addAllUnknown(found)
		}
	}
}

func (b *Build) addAllUnknown(found *render.Secrets) {
	for _, file := range b.reads {
		if file != nil && !slices.Contains(FileNames, filepath.Base(file.Path)) {
			found.Unknown = append(found.Unknown, file.All())
		}
	}
}

// addValues takes a patch's data, without what says where that goes.
func addValues(found *render.Secrets, body render.Value) {
	for part := range body.Items() {
		if body.Kind == syntax.List && strings.HasPrefix(part.Get("path").Str(), "/metadata") {
			continue
		}
		if value := part.Field("value"); body.Kind == syntax.List && value.Node != nil {
			found.Add(value)
		} else if !slices.Contains([]string{"apiVersion", "kind", "metadata", "type"}, part.Name()) {
			found.Add(part)
		}
	}
}

func (b *Build) mayChangeSecret(p patch) bool {
	if p.target.IsSet() {
		return b.maySelectSecret(p.target)
	}
	return p.body.Get("kind").Str() == "Secret" || p.body.Kind == syntax.List
}

func (b *Build) maySelectSecret(selector render.Value) bool {
	if kind := field(selector, "kind").Str(); kind != "" || b.sources == nil || b.output.Lack != nil {
		return matches(kind, []string{"Secret"})
	}
	return slices.ContainsFunc(b.sources, func(s *source) bool { return s.Kind == "Secret" && subject{source: s}.isSelectedBy(selector) })
}
