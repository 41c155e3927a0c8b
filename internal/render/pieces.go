package render

import (
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file parses as much of a file as is asked for. The trees are shared, and must not be marked.

// piece is the text of one document.
type piece struct {
	text   string
	offset int
	isJSON bool

	parse sync.Once
	tree  *syntax.Document
}

func piecesOf(text string) (pieces []piece) {
	for offset, p := range syntax.Pieces(text) {
		pieces = append(pieces, piece{text: text[offset:][:p.Size], offset: offset, isJSON: p.JSON})
	}
	return pieces
}

// parsed is a piece as a document of one file.
type parsed struct {
	*Document
	objects []Value
}

func (f *File) document(index int) parsed {
	return f.parsed.Value(index, func() parsed {
		p := &f.pieces()[index]
		p.parse.Do(func() { p.tree = (&syntax.Parser{FinalBreak: true}).Read(p.text, p.isJSON) })
		doc := &Document{Document: p.tree, File: f, offset: p.offset}
		return parsed{doc, ObjectsOf([]*Document{doc})}
	})
}

// Documents parses the whole file as YAML or JSON.
func (f *File) Documents() []*Document {
	f.parse.Do(func() {
		for index := range f.pieces() {
			doc := f.document(index)
			f.documents = append(f.documents, doc.Document)
			f.objects = append(f.objects, doc.objects...)
		}
	})
	return f.documents
}

// DocumentsAround parses those that overlap or touch a range of the text.
func (f *File) DocumentsAround(start, end int) (documents []*Document) {
	pieces := f.pieces()
	first := sort.Search(len(pieces), func(i int) bool { return pieces[i].offset+len(pieces[i].text) >= start })
	for index := first; index < len(pieces) && pieces[index].offset <= end; index++ {
		documents = append(documents, f.document(index).Document)
	}
	return documents
}

// Objects gives the maps that the file's documents are, with the items in the place of a List.
func (f *File) Objects() []Value {
	f.Documents()
	return f.objects
}

// DocumentsWhere parses only those whose text fits. It gives each with its index.
func (f *File) DocumentsWhere(fits func(text string) bool) iter.Seq2[int, *Document] {
	return func(yield func(int, *Document) bool) {
		pieces := f.pieces()
		for index := range pieces {
			if fits(pieces[index].text) && !yield(index, f.document(index).Document) {
				return
			}
		}
	}
}

// ObjectsWhere gives the objects of those documents.
func (f *File) ObjectsWhere(fits func(text string) bool) iter.Seq2[Ref, Value] {
	return func(yield func(Ref, Value) bool) {
		for index := range f.DocumentsWhere(fits) {
			for item, object := range f.document(index).objects {
				if !yield(Ref{Path: f.Path, Index: index, Item: item}, object) {
					return
				}
			}
		}
	}
}

// object gives no node where there is none.
func (f *File) object(ref Ref) Value {
	if ref.Index >= len(f.pieces()) {
		return Value{}
	}
	objects := f.document(ref.Index).objects
	if ref.Item >= len(objects) {
		return Value{}
	}
	return objects[ref.Item]
}

// Scan is Documents for a look at each in turn, with its offset. A tree ends when the next begins.
func (f *File) Scan() iter.Seq2[int, *syntax.Document] {
	return func(yield func(int, *syntax.Document) bool) {
		parser, pieces := syntax.Borrow(), f.pieces()
		defer parser.Return()
		for i := range pieces {
			if !yield(pieces[i].offset, parser.Read(pieces[i].text, pieces[i].isJSON)) {
				return
			}
		}
	}
}

// Heads has one for each of the file's Objects. Their trees are not kept, since most are never needed.
func (f *File) Heads() []Head {
	f.survey.Do(func() {
		index := 0
		for _, doc := range f.Scan() {
			for item, object := range slices.Collect(objectsIn(doc.Root)) {
				f.heads = append(f.heads, HeadOf(object))
				f.refs = append(f.refs, Ref{Index: index, Item: item})
			}
			index++
		}
	})
	return f.heads
}

// Object gives that with one of the Heads, and parses no other document.
func (f *File) Object(head int) Value { return f.object(f.refs[head]) }
