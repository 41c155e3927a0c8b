package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func directivesOf(doc *syntax.Document) Directives {
	if doc.JSON {
		return Directives{}
	}
	return ReadDirectives(doc.Text)
}

func (w *worker) dropIgnored(doc *syntax.Document) {
	v, directives := &w.verdict, directivesOf(doc)
	if directives.All == nil && w.Ignore == nil {
		return
	}
	v.Faults = slices.DeleteFunc(v.Faults, func(f rule.Fault) bool {
		start, _ := doc.Extent(f.Node)
		comments := directives.Covering(start, f.Rule.Name)
		if f.Node.Key != nil {
			comments = append(comments, directives.Covering(int(f.Node.Key.Start), f.Rule.Name)...)
		}
		return w.silences(v.objectOf(&f).Kind, v.pathOf(doc, &f), f.Rule.Name, slices.Compact(comments))
	})
}

// silences reports whether a finding is switched off, by the comments at some lines of its document or by the settings, and notes that.
func (w *worker) silences(kind, path, rule string, comments []int) bool {
	isSilenced := len(comments) > 0 || w.ignores(kind, path, rule)
	if isSilenced && w.in.ListSilenced {
		silenced := finding.Silenced{File: w.in.Name, Kind: strings.Clone(kind), Path: path, Rule: rule}
		w.Silenced = append(w.Silenced, silenced.ByComments(comments)...)
	}
	return isSilenced
}

// shiftComments moves their lines into a larger text, in which their own starts at a line.
func shiftComments(silenced []finding.Silenced, firstLine int) {
	for i := range silenced {
		if silenced[i].Comment > 0 {
			silenced[i].Comment += firstLine - 1
		}
	}
}

func (w *worker) ignores(kind, path, rule string) bool {
	return w.Ignore != nil && w.Ignore(w.in.Name, kind, path, rule)
}

// countIgnored counts the objects for which every rule is switched off.
func (w *worker) countIgnored(doc *syntax.Document) (count int) {
	all := covering(directivesOf(doc).documents, 0, "") != nil
	for _, o := range w.verdict.objects {
		if all || w.ignores(o.Kind, "", "") {
			count++
		}
	}
	return count
}
