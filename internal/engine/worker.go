package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// outcome is the result of one chunk. Its positions count from the chunk's start.
type outcome struct {
	finding.Result
	chunk chunk
	// output is the repaired text if anything was fixed, and end is the position after it.
	output []byte
	end    source.Position
	// ignored counts the objects for which every rule is switched off.
	ignored int
	// reduced is for Input.Index.
	reduced []across.Object
	err     error
}

// worker takes one chunk through the whole way. Its memory is used again.
type worker struct {
	Engine
	in Input
	outcome
	// parsers take turns, since a repair is verified against the document before it.
	parsers [2]syntax.Parser
	subject rule.Subject
	verdict verdict
	answers []unservedAnswer
	// room is the most faults that a document may have.
	room int
	// follows is set once the input has had an object.
	follows bool
	// located and copied are the offsets in the chunk up to which end and output are complete.
	located, copied int
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func newWorker(e Engine, in Input) *worker {
	w := workers.Get().(*worker)
	w.Engine, w.in, w.room, w.follows = e, in, manyFaults, false
	w.outcome, w.located, w.copied = outcome{end: source.Start}, 0, 0
	for i := range w.parsers {
		w.parsers[i].FinalBreak = !in.Wire
	}
	return w
}

func (w *worker) release() {
	if w.room == maxFaults {
		w.verdict = verdict{}
		crowded.Unlock()
	}
	for i := range w.parsers {
		w.parsers[i].Trim()
	}
	w.outcome = outcome{}
	workers.Put(w)
}

func (e Engine) process(in Input, c chunk) outcome {
	w := newWorker(e, in)
	defer w.release()
	w.chunk, w.follows = c, c.follows
	offset := 0
	for _, piece := range c.pieces {
		w.err = w.document(offset, piece)
		if w.err != nil {
			return w.outcome
		}
		if piece.BadSeparator {
			w.badSeparator(offset + piece.Size)
		}
		offset += piece.Whole
	}
	if !c.last {
		w.positionAt(offset)
	}
	if w.Fixed > 0 {
		w.output = append(w.output, c.text[w.copied:]...)
	}
	return w.outcome
}

// positionAt gives the place in the output of an offset into the chunk. Offsets must not go back.
func (w *worker) positionAt(offset int) source.Position {
	w.end = w.end.After(w.chunk.text[w.located:offset])
	w.located = offset
	return w.end
}

func (w *worker) document(offset int, piece syntax.Piece) error {
	text := w.chunk.text[offset:][:piece.Size]
	if w.in.IsSettled != nil && w.in.IsSettled(text) {
		w.follows = true
		return nil
	}
	doc := w.parse(text, piece.JSON)
	silencedBefore := len(w.Silenced)
	if err := w.judge(doc); err != nil {
		return err
	}
	if silenced := w.Silenced[silencedBefore:]; len(silenced) > 0 {
		shiftComments(silenced, w.positionAt(offset).Line)
	}
	fixedBefore := w.Fixed
	if len(w.verdict.Faults) > 0 && w.isReadOnly(doc) {
		w.dropFixes(func(*rule.Fault) bool { return true })
	}
	if w.Fix {
		var err error
		doc, err = w.repair(doc, offset)
		if err != nil {
			return err
		}
	}
	w.count(doc)
	if w.in.Index != nil {
		w.reduce(doc, len(w.verdict.Faults) > 0 || len(w.Silenced) > silencedBefore)
	}
	if faults := w.verdict.Faults; len(faults) > 0 {
		w.Findings = w.locate(w.Findings, doc, w.positionAt(offset), faults, w.planAll(doc))
	}
	if w.Fixed > fixedBefore {
		w.replace(offset, piece.Size, doc.Text)
	}
	return nil
}

func (w *worker) isReadOnly(doc *syntax.Document) bool {
	return w.in.Sealed || w.in.Oversized || secret.IsSealed(doc)
}

// replace puts a repaired document into the output.
func (w *worker) replace(offset, size int, repaired string) {
	text := w.chunk.text
	if w.output == nil {
		w.output = make([]byte, 0, len(text)+len(text)/16)
	}
	w.output = append(w.output, text[w.copied:offset]...)
	w.output = append(w.output, repaired...)
	w.end = w.positionAt(offset).After(repaired)
	w.located, w.copied = offset+size, offset+size
}

// parse names the fault in JSON's terms where a text is neither JSON nor YAML, but was meant as JSON.
func (w *worker) parse(text string, json bool) *syntax.Document {
	if !json && opensWith(text, '[') {
		if doc := w.parsers[0].JSON(text); doc.Err == nil {
			return doc
		}
	}
	doc := w.parsers[0].Read(text, json)
	isBrokenYAML := !json && doc.Err != nil && !doc.Err.Limit
	if !isBrokenYAML || !isMeantAsJSON(text) {
		return doc
	}
	if asJSON := w.parsers[1].JSON(text); asJSON.Err != nil {
		return asJSON
	}
	return doc
}

func isMeantAsJSON(text string) bool {
	_, inside, _ := strings.Cut(text, "{")
	return (opensWith(text, '{') || opensWith(text, '/')) && opensWith(inside, '"')
}

func opensWith(text string, c byte) bool {
	text = strings.TrimPrefix(text, "\ufeff")
	for i := range len(text) {
		if text[i] > ' ' {
			return text[i] == c
		}
	}
	return false
}

func (w *worker) count(doc *syntax.Document) {
	v := &w.verdict
	w.follows = w.follows || len(v.objects) > 0
	if v.foreign {
		w.Skipped++
	}
	ignored := w.countIgnored(doc)
	w.ignored += ignored
	w.HasTimedOut = w.HasTimedOut || v.HasTimedOut
	w.Documents += len(v.objects)
	w.Partly += min(len(v.unknown)+v.patches+v.unstable+ignored, len(v.objects))
	for _, kind := range v.unknown {
		w.CountUnknown(kind, 1)
	}
}

// reduce prepares the objects for the index, and leaves out patches.
// An object with an error is marked as open, since it may lack a name that its author meant it to have.
func (w *worker) reduce(doc *syntax.Document, isFaulty bool) {
	v, first := &w.verdict, len(w.reduced)
	if v.patches > 0 {
		return
	}
	w.reduced = slices.Grow(w.reduced, len(w.chunk.pieces)-min(first, len(w.chunk.pieces)))
	for _, o := range v.objects {
		w.reduced = append(w.reduced, across.Reduce(doc, o.Node, o.APIVersion, o.Kind, w.Deployer))
	}
	across.Place(w.reduced[first:], doc.Text, isFaulty)
	for i := range v.Faults {
		if f := &v.Faults[i]; f.Severity == rule.Error && f.Stage != rule.Admit && f.Object >= 0 {
			w.reduced[first+int(f.Object)].IsOpen = true
		}
	}
}

func (w *worker) badSeparator(offset int) {
	if w.in.Unclaimed || w.silences("", "", syntaxRule.Name, nil) {
		return
	}
	const cause = `kubectl refuses this document separator: only a comment may follow "---" on its line`
	f := refusal(w.in.Name, w.positionAt(offset), &syntax.Error{Cause: cause})
	f.End = f.Start.After("---")
	w.Findings = append(w.Findings, f)
}
