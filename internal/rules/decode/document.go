package decode

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	// DuplicateKey is also the rule for a values file.
	DuplicateKey = &rule.Rule{
		Name:    "duplicate-key",
		Summary: "A map has the same key twice",
		Problem: "The later value replaces the earlier one. Two objects without `---` between them are one map, so the first is lost. " +
			"The fix joins two lists or two maps, and removes the earlier entry only if no item or key goes with it. " +
			"It is unsafe, since one of the two may have been meant as another key. " +
			"There is none for two versions of one thing, such as two commands or two items of one name, or where a `-` seems to be missing. " +
			"In a chart it is a warning, since Helm keeps the later value.",
		Server:  "Refuses the text with 400 under strict validation. kubectl drops the earlier value without a word.",
		Example: rule.Example{Before: rule.ConfigMap("mode: fast", "mode: safe"), After: rule.ConfigMap("mode: safe")},
	}
	mergeOrder = &rule.Rule{
		Name:    "merge-order",
		Summary: "A `<<` overrides a key that is written before it",
		Problem: "By the YAML specification an explicit key always wins. In Kubernetes' reader the later one does. Move the `<<` up.",
		Server:  "Stores the merged value.",
		Example: rule.Example{
			Before: rule.ConfigMap("mode: safe", "<<: {mode: fast}"),
			After:  rule.ConfigMap("<<: {mode: fast}", "mode: safe"),
		},
	}
	droppedText = &rule.Rule{
		Name:    "dropped-text",
		Summary: "Text after the end of a document is never read",
		Problem: "`...` ends a document, but only `---` starts the next. Text that is indented less than the first line is lost in the same way.",
		Server:  "Never sees that text.",
		Example: rule.Example{
			Before: rule.ConfigMap("mode: fast") + "...\n" + rule.Service("ports: [{port: 80}]"),
			After:  rule.ConfigMap("mode: fast") + "---\n" + rule.Service("ports: [{port: 80}]"),
		},
	}
	encoding = &rule.Rule{
		Name:    "encoding",
		Summary: "The text has bytes that are not UTF-8",
		Problem: "The file was probably saved as Latin-1 or Windows-1252. Save it as UTF-8.",
		Server:  "Stores U+FFFD for each such byte when kubectl sends it, and refuses it as YAML.",
		Example: rule.Example{Before: rule.ConfigMap("city: Z\xfcrich"), After: rule.ConfigMap("city: Zürich")},
	}
)

// TextPass judges what is wrong with a document's text, whichever of its objects that concerns.
func TextPass() rule.Pass {
	return rule.Pass{Stage: rule.Text, Run: document, Rules: []*rule.Rule{DuplicateKey, mergeOrder, droppedText, encoding, yamlKey}}
}

func document(s *rule.Subject) {
	w, doc := walker{Subject: s}, s.Document
	if doc.Dropped > 0 {
		s.Warnf(droppedText, syntax.Mark(doc.Dropped), `the document has ended, so kubectl ignores the text from here to the next "---"`)
	}
	if doc.InvalidByte > 0 {
		s.Warnf(encoding, syntax.Mark(doc.InvalidByte), "this byte is not UTF-8, and kubectl replaces it with U+FFFD; save the file as UTF-8")
	}
	joined := slices.IndexFunc(doc.Overrides, func(o syntax.Override) bool {
		isKind := o.Loser.Parent == doc.Root && o.Loser.Name() == "kind"
		return isKind && !o.Loser.IsMerged() && !o.Winner.IsMerged()
	})
	all := findRepeats(doc)
	for i, o := range doc.Overrides {
		switch {
		case i == joined:
			f := w.duplicate(o.Winner.Key, `a "---" seems to be missing: this object replaces the one before it`)
			f.Relate(o.Loser.Key, "the kind of the object that is lost")
		case o.Loser.IsMerged():
			// A merged entry is there to be overridden.
		case joined >= 0 && o.Loser.Parent == doc.Root:
			// The missing "---" is the cause.
		case !o.Winner.IsMerged():
			w.repeatedKey(o, all)
		case !syntax.Equal(o.Loser, o.Winner):
			f := s.Warnf(mergeOrder, o.Loser.Key, `%s is overridden by the "<<" after it`, rule.Label(o.Loser))
			f.Relate(o.Winner.Key, "the value that wins")
		}
	}
}

func (w *walker) duplicate(key *syntax.Node, format string, args ...any) *rule.Fault {
	if w.Deployed {
		return w.Warnf(DuplicateKey, key, format, args...)
	}
	return w.Errorf(DuplicateKey, key, format, args...)
}

func (w *walker) repeatedKey(o syntax.Override, all repeats) {
	lost, kept := w.Document.Spelling(o.Loser.Key), w.Document.Spelling(o.Winner.Key)
	if lost == kept {
		f := w.duplicate(o.Winner.Key, "the key %s replaces the same key before it", syntax.Quote(rule.Reveal(o.Winner.Key, kept)))
		f.Relate(o.Loser.Key, "the entry that is lost")
		w.repairRepeat(f, o, all)
		return
	}
	// Where only the winner was retyped, the walk reports it, and its fix brings the loser back.
	if lost != o.Loser.Name() {
		f := w.Warnf(yamlKey, o.Loser.Key, "the key %s is read as %q, and a later one replaces it", rule.Reveal(o.Loser.Key, lost), rule.Label(o.Loser))
		f.Relate(o.Winner.Key, "the entry that wins")
		f.Rename(rule.Safe, lost)
	}
}
