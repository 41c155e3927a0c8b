package engine

import (
	"errors"
	"io"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Role is what the whole of an input says about how its documents are to be treated.
// Survey decides it before any is judged, so that neither size nor order matters.
type Role struct {
	// Template says why the input is one. It is then not judged at all.
	Template string
	// Tool is the other tool whose input it is, which is then not judged either.
	Tool string
	// Unclaimed is set where no part looks like a Kubernetes object. A syntax error is then another tool's business.
	Unclaimed bool
	// Sealed is set under a SOPS MAC, and Oversized where the end cannot be read. Neither input is ever rewritten.
	Sealed, Oversized bool
	// NearSecret is set where a document may be a piece of a Secret before it.
	NearSecret bool
	// HasDirective is set where it may have an ignore comment.
	HasDirective bool
	// Unreadable is set where the bytes are no text.
	Unreadable *syntax.Error
}

// Watch asks a survey for the objects in the documents whose text holds a word.
// The document is valid only during the visit, unless the visitor makes it its Own.
type Watch struct {
	Word  string
	Visit func(*syntax.Document, Object) error
	// Read, if set, gets the text of the document in the place of a visit, which spares it the parsing.
	Read func(text string)
}

type surveyor struct {
	*worker
	watches []Watch
	role    Role
	// fromHelm is set once a document has named the template that rendered it.
	fromHelm bool
}

// Survey reads an input to set its role. It parses few documents, and so is much faster than a check.
func (in *Input) Survey(r io.Reader, watches ...Watch) error {
	s := surveyor{worker: newWorker(Engine{}, *in), watches: watches}
	defer s.release()
	s.role.Unclaimed = in.Form == rule.Object && in.Kind == "" && !in.InChart
	err := s.read(r)
	cause, refused := errors.AsType[*syntax.Error](err)
	switch {
	case refused && cause.Limit:
		s.role.Oversized = true
	case refused:
		s.role.Unreadable = cause
	case !errors.Is(err, io.EOF):
		return err
	}
	in.Rendered = in.Rendered || s.fromHelm && !in.InChart
	if in.Rendered {
		// Its documents come from many files, so what holds for one says nothing of the others.
		s.role.Template, s.role.Sealed = "", false
	}
	in.Role = s.role
	return nil
}

// read gives the error that ended the reading, which is io.EOF at the end.
func (s *surveyor) read(r io.Reader) error {
	reader := chunkReader{reader: r}
	for {
		c, err := reader.next()
		if err != nil {
			return err
		}
		if err := s.chunk(c); err != nil {
			return err
		}
	}
}

func (s *surveyor) chunk(c chunk) error {
	defer c.recycle()
	s.role.NearSecret = s.role.NearSecret || secret.MayBeNear(c.text)
	s.role.HasDirective = s.role.HasDirective || HasDirective(c.text)
	s.fromHelm = s.fromHelm || strings.Contains(c.text, helmSourceMark) && hasHelmSource(c)
	// Most chunks have none of the words, which spares each of their documents the search.
	watches := s.watchesIn(c.text)
	mayBeTemplate := s.role.Template == "" && hasTemplateMark(c.text)
	mayBeSealed := !s.role.Sealed && strings.Contains(c.text, sopsMark)
	for text, piece := range c.documents() {
		s.role.Unclaimed = s.role.Unclaimed && !looksLikeObject(text)
		if mayBeTemplate && s.role.Template == "" && hasTemplateMark(text) {
			s.role.Template = s.whyTemplate(text, piece.JSON)
		}
		if mayBeSealed && strings.Contains(text, sopsMark) {
			s.role.Sealed = s.role.Sealed || secret.IsSealed(s.parse(text, piece.JSON))
		}
		if err := s.show(watches, text, piece.JSON); err != nil {
			return err
		}
	}
	return nil
}

func (s *surveyor) watchesIn(text string) (watches []Watch) {
	for _, watch := range s.watches {
		if strings.Contains(text, rareTail(watch.Word)) {
			watches = append(watches, watch)
		}
	}
	return watches
}

// rareTail gives a word from its first rare letter on. A search stops wherever the first byte matches, so that is faster.
func rareTail(word string) string { return word[max(strings.IndexAny(word, "jxDV"), 0):] }

func (s *surveyor) show(watches []Watch, text string, json bool) error {
	var doc *syntax.Document
	for _, watch := range watches {
		if !strings.Contains(text, watch.Word) {
			continue
		}
		if watch.Read != nil {
			watch.Read(text)
			continue
		}
		if doc == nil {
			doc = s.parse(text, json)
			s.classify(doc, 0)
		}
		for _, o := range s.verdict.objects {
			if err := watch.Visit(doc, o); err != nil {
				return err
			}
		}
	}
	return nil
}

const sopsMark = "ENC["

// Objects visits all objects of an input.
func Objects(r io.Reader, visit func(*syntax.Document, Object) error) error {
	return new(Input).Survey(r, Watch{Visit: visit})
}

// CRDKind is the kind of the objects that define custom resources.
const CRDKind = "CustomResourceDefinition"

// WatchCRDs collects an input's CustomResourceDefinitions.
func WatchCRDs(crds *[]schema.Definition) Watch {
	return Watch{Word: CRDKind, Visit: func(doc *syntax.Document, o Object) error {
		if (schema.TypeName{APIVersion: o.APIVersion, Kind: o.Kind}) != schema.CRDType {
			return nil
		}
		if crd, isUsable := schema.Define(doc, o.Node); isUsable {
			*crds = append(*crds, crd)
		}
		return nil
	}}
}

// CRDs returns the CustomResourceDefinitions of a text.
func CRDs(text string) (crds []schema.Definition) {
	_ = new(Input).Survey(strings.NewReader(text), WatchCRDs(&crds)) // memory can always be read
	return crds
}
