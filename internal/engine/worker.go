package engine

import (
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// outcome is the result of one chunk. Its positions count from the chunk's start until finish.
type outcome struct {
	Result
	end       syntax.Position
	templates int
}

// worker takes one chunk through the whole way. Its memory is used again.
type worker struct {
	Engine
	in Input
	outcome
	// parsers take turns, since a repair is verified against the document before it.
	parsers *[2]syntax.Parser
	subject rule.Subject
	verdict verdict
	answers []unservedAnswer
	// follows is set once the input has had an object.
	follows bool

	// text is the chunk. Positions are known up to its offset located, and Output is complete up to copied.
	text            string
	located, copied int
}

var workers = sync.Pool{New: func() any { return &worker{parsers: new([2]syntax.Parser)} }}

func (e Engine) process(in Input, c chunk) (outcome, error) {
	w := workers.Get().(*worker)
	defer workers.Put(w)
	done, err := w.run(e, in, c)
	if done.Frozen && done.Fixed > 0 {
		e.Fix = false
		done, err = w.run(e, in, c)
	}
	if done.Frozen {
		for i := range done.Findings {
			done.Findings[i].Fix = nil
		}
	}
	w.parsers[0].Trim()
	w.parsers[1].Trim()
	return done, err
}

func (w *worker) run(e Engine, in Input, c chunk) (outcome, error) {
	w.Engine, w.in, w.outcome, w.follows = e, in, outcome{end: syntax.Start}, c.follows
	w.text, w.located, w.copied = c.text, 0, 0
	w.parsers[0].FinalBreak, w.parsers[1].FinalBreak = !in.Wire, !in.Wire
	offset := 0
	for _, piece := range c.pieces {
		if err := w.document(offset, piece); err != nil {
			return outcome{}, err
		}
		if piece.BadSeparator {
			w.badSeparator(offset + piece.Size)
		}
		offset += piece.Whole
	}
	if c.measure {
		w.positionAt(offset)
	}
	if w.Fixed > 0 {
		w.Output = append(w.Output, w.text[w.copied:]...)
	}
	// The server reads only a body's first document, and answers for a broken one.
	w.Frozen = w.Frozen || in.Wire && w.Documents+w.Skipped > 1
	return w.outcome, nil
}

// positionAt gives the place in the output of an offset into the chunk. Offsets must not go back.
func (w *worker) positionAt(offset int) syntax.Position {
	w.end, w.located = w.end.After(w.text[w.located:offset]), offset
	return w.end
}

func (w *worker) document(offset int, piece syntax.Piece) error {
	text := w.text[offset:][:piece.Size]
	doc := w.parse(text, piece.JSON)
	if !w.in.Wire && isTemplate(doc, w.in.InChart) {
		w.templates, w.Skipped, w.Frozen = w.templates+1, w.Skipped+1, true
		return nil
	}
	err := w.judge(doc)
	fixed := w.Fixed
	if err == nil && w.Fix && len(w.verdict.faults) > 0 {
		doc, err = w.repair(doc, offset)
	}
	if err != nil {
		return err
	}
	w.count()
	if len(w.verdict.faults) > 0 {
		w.Findings = w.locate(w.Findings, doc, w.positionAt(offset), w.verdict.faults, w.planAll(doc))
	}
	if w.Fixed > fixed {
		if w.Output == nil {
			w.Output = make([]byte, 0, len(w.text)+len(w.text)/16)
		}
		w.Output = append(append(w.Output, w.text[w.copied:offset]...), doc.Text...)
		w.end = w.positionAt(offset).After(doc.Text)
		w.located, w.copied = offset+piece.Size, offset+piece.Size
	}
	return nil
}

// parse names the fault in JSON's terms where a text is neither JSON nor YAML, but was meant as JSON.
func (w *worker) parse(text string, json bool) *syntax.Document {
	if !json && opensWith(text, '[') {
		if doc := w.parsers[0].JSON(text); doc.Err == nil {
			return doc
		}
	}
	doc := w.parsers[0].Read(text, json)
	if doc.Err != nil && !json && !doc.Err.Limit && (opensWith(text, '{') || opensWith(text, '/')) && opensWith(text[strings.IndexByte(text, '{')+1:], '"') {
		if asJSON := w.parsers[1].JSON(text); asJSON.Err != nil {
			return asJSON
		}
	}
	return doc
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

func (w *worker) count() {
	v := &w.verdict
	w.Documents += len(v.objects)
	w.follows = w.follows || len(v.objects) > 0
	if v.foreign {
		w.Skipped++
	}
	for _, kind := range v.unknown {
		w.Add(Result{Unknown: map[string]int{kind: 1}})
	}
	if v.sealed {
		w.Frozen, w.Sealed = true, true
		if len(v.faults) > 0 {
			w.Notes = []string{w.in.Name + " is under a SOPS MAC, so it is never rewritten"}
		}
	}
}

func (w *worker) badSeparator(offset int) {
	if w.Ignore != nil && w.Ignore(w.in.Name, "", "", syntaxRule.Name) {
		return
	}
	at := w.positionAt(offset)
	w.Findings = append(w.Findings, Finding{
		File: w.in.Name, Span: Span{at.Line, at.Column, at.Line, at.Column + len("---")}, Rule: syntaxRule.Name, Severity: rule.Error,
		Message: `kubectl refuses this document separator: only a comment may follow "---" on its line`,
	})
}
