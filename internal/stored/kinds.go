package stored

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// secret moves the texts of stringData into data, where they win. What is no text stays behind.
func secret(p part) {
	plain, data := p.at("stringData").node, p.get("data")
	if plain == nil || data != nil && data.Kind != syntax.Map {
		return
	}
	var moved, left []*syntax.Node
	isMoved := map[string]bool{}
	for entry := range plain.Children() {
		if entry.Kind != syntax.String {
			left = append(left, entry)
			continue
		}
		entry.Text = base64.StdEncoding.EncodeToString([]byte(entry.Text))
		moved = append(moved, entry)
		isMoved[entry.Name()] = true
	}
	if link(plain, left).IsEmpty() {
		remove(p.node, "stringData")
	}
	if moved == nil {
		return
	}
	if data == nil {
		data = named("data", emptyMap())
		p.written[data] = p.written[plain]
		add(p.node, data)
	}
	kept := slices.DeleteFunc(slices.Collect(data.Children()), func(entry *syntax.Node) bool { return isMoved[entry.Name()] })
	link(data, append(kept, moved...))
}

func namespace(p part) {
	p.fill("spec", link(emptyMap(), []*syntax.Node{named("finalizers", listOf(text("kubernetes")))}))
	if finalizers := p.at("spec", "finalizers").node; finalizers != nil && !hasItem(finalizers, "kubernetes") {
		add(finalizers, text("kubernetes"))
	}

	const label = "kubernetes.io/metadata.name"
	metadata := p.at("metadata")
	name := metadata.at("name").node
	if name == nil || syntax.Equal(metadata.get("labels").Get(label), name) {
		return
	}
	if !metadata.has("labels") {
		add(metadata.node, named("labels", emptyMap()))
	}
	if labels := metadata.at("labels").node; labels != nil {
		made := named(label, text(name.Text))
		p.follows[made] = name
		remove(labels, label)
		add(labels, made)
	}
}

func hasItem(list *syntax.Node, value string) bool {
	return slices.ContainsFunc(slices.Collect(list.Children()), func(item *syntax.Node) bool { return item.Str() == value })
}

func limitRangeItem(p part) {
	if p.is("type", "Container") {
		p.mirrorEntries("default", p.at("max"))
		p.mirrorEntries("defaultRequest", p.at("default"))
		p.mirrorEntries("defaultRequest", p.at("min"))
	}
}

func subject(p part) {
	if p.is("kind", "User") || p.is("kind", "Group") {
		p.derive("apiGroup", text("rbac.authorization.k8s.io"), p.get("kind"))
	}
}

func definitionNames(p part) {
	if kind := p.at("kind").node; kind != nil {
		p.derive("singular", text(strings.ToLower(kind.Text)), kind)
		p.derive("listKind", text(kind.Text+"List"), kind)
	}
}

func conversion(p part) {
	if p.at("webhook").node.IsEmpty() {
		remove(p.node, "webhook") // the server's own type has its fields inline
	}
}

func deviceRequest(p part) {
	if p.is("allocationMode", "ExactCount") {
		p.fill("count", number(1))
	}
}
