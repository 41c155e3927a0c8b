package schema

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// bundle has what the published CRDs of Flux and Argo CD demand. Package genbundled writes it.
//
// Its first block is a comment, and a line for each edition of a kind, the newest first. An edition is a schema
// that some releases have in common, and is named after the last of them. Tabs part the columns:
//
//	argoproj.io/v1alpha1 AppProject	Argo CD 3.5	appprojects	Namespaced	-	<4f0c9e21>
//
// The fifth says "status" where that is a subresource. The second block has each part of a schema once: its name in
// angle brackets, a tab, and JSON with such names in the places of its own parts.
//
//go:embed bundled.txt
var bundle string

type editionIn struct {
	release Release
	// offset is that of its line in the bundle.
	offset int
}

var editions parallel.Memo[editionIn, *Resource]

// bundled gives the newest edition of a kind, or nil.
func (r Release) bundled(name TypeName) *Resource {
	offset, found := bundledKinds()[name]
	if !found {
		return nil
	}
	return r.editionAt(offset)
}

// IsBundled reports whether the bundle has a schema for a kind.
func IsBundled(name TypeName) bool {
	_, found := bundledKinds()[name]
	return found
}

// bundledKinds has the offset of each kind's newest edition.
var bundledKinds = sync.OnceValue(func() map[TypeName]int {
	head, _, _ := strings.Cut(bundle, "\n\n")
	kinds, offset := map[TypeName]int{}, 0
	for line := range strings.Lines(head) {
		first, _, isEdition := strings.Cut(line, "\t")
		apiVersion, kind, _ := strings.Cut(first, " ")
		if name := (TypeName{apiVersion, kind}); isEdition && kinds[name] == 0 {
			kinds[name] = offset
		}
		offset += len(line)
	}
	return kinds
})

func (r Release) editionAt(offset int) *Resource {
	return editions.Value(editionIn{r, offset}, func() *Resource {
		line, rest, _ := strings.Cut(bundle[offset:], "\n")
		columns := strings.Split(line, "\t")
		apiVersion, kind, _ := strings.Cut(columns[0], " ")
		resource := &Resource{
			Kind: kind, Edition: columns[1], Plural: columns[2], Namespaced: columns[3] == "Namespaced", IgnoresStatus: columns[4] == "status",
		}
		resource.Group, resource.Version = SplitAPIVersion(apiVersion)
		if strings.HasPrefix(rest, columns[0]+"\t") {
			resource.older = func() *Resource { return r.editionAt(offset + len(line) + 1) }
		}

		doc := new(syntax.Parser).JSON(syntax.View(appendExpanded(nil, columns[5])))
		c := compiler{document: doc.Root, objectMeta: r.ObjectMeta(), prunes: true}
		resource.Type, resource.CEL = c.root(doc.Root), withCEL(doc.Text)
		return resource
	})
}

// Older gives the edition before a bundled one, or nil.
func (r *Resource) Older() *Resource {
	if r.older == nil {
		return nil
	}
	return r.older()
}

var bundledParts = sync.OnceValue(func() map[string]string {
	_, block, _ := strings.Cut(bundle, "\n\n")
	parts := make(map[string]string, strings.Count(block, "\n"))
	for line := range strings.Lines(block) {
		name, json, _ := strings.Cut(strings.TrimSpace(line), "\t")
		parts[name] = json
	}
	return parts
})

// appendExpanded puts each part in the place of its name. In a string, an angle bracket is escaped.
func appendExpanded(json []byte, text string) []byte {
	for {
		start, end := strings.IndexByte(text, '<'), strings.IndexByte(text, '>')+1
		if start < 0 {
			return append(json, text...)
		}
		json = append(json, text[:start]...)
		json = appendExpanded(json, bundledParts()[text[start:end]])
		text = text[end:]
	}
}

// BundledKinds lists what the bundle has a schema for, in no order.
func BundledKinds() []TypeName { return slices.Collect(maps.Keys(bundledKinds())) }
