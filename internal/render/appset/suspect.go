package appset

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file tells which part of a string is at fault, where no repair says so.

// absence is a path of an Application that is not in this repository.
type absence struct {
	// step is the first that is not there.
	step span
	// isCommon is set where the template is to blame: it spells the step, which none of its Applications has.
	isCommon bool
}

func (a *Application) lacksWhatAllLack() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.absences)), func(one absence) bool { return one.isCommon })
}

// suspectPart is the missing step of a path with the parameter before it, or else a parameter with odd letters.
func (a *Application) suspectPart(d *datum) span {
	absent, isAbsent := a.absences[d]
	switch {
	case absent.isCommon:
		return absent.step
	case isAbsent:
		return span{0, absent.step.end}
	}
	for _, p := range d.pieces {
		if p.isAction && strings.Trim(p.of(d.text), "abcdefghijklmnopqrstuvwxyz0123456789-./:") != "" {
			return p.span
		}
	}
	return d.whole()
}

// findAbsences takes the Applications of one generator.
func (e *Expansion) findAbsences(made []*Application) {
	counts := map[*syntax.Node]int{}
	for _, a := range made {
		a.absences = e.absencesIn(sourcesOf(a.root))
		for d := range a.absences {
			counts[d.written.Node]++
		}
	}
	for _, a := range made {
		for d, absent := range a.absences {
			isSpelled := d.template == nil || !d.pieceAt(absent.step).isAction
			isNoChance := len(made) > 1 || a.row.isFolder
			a.absences[d] = absence{step: absent.step, isCommon: isSpelled && isNoChance && counts[d.written.Node] == len(made)}
		}
	}
}

func (e *Expansion) absencesIn(sources []*datum) map[*datum]absence {
	absences := map[*datum]absence{}
	look := func(source, d *datum, dir string, start int) (isThere bool) {
		if source.get("chart").isSet() {
			return false
		}
		root := e.rootOf(e.repositoryOf(source))
		if root == "" || strings.ContainsAny(d.text[start:], "$*?[:") {
			return false
		}
		step, isMissing := e.missingStep(d.text, start, root, dir)
		if isMissing {
			absences[d] = absence{step: step}
		}
		return !isMissing
	}
	for _, source := range sources {
		dir := source.get("path")
		hasFolder := dir.str() != "" && look(source, dir, "", 0)
		if source.get("helm", "ignoreMissingValueFiles").isTrue() {
			continue
		}
		for _, file := range source.get("helm", "valueFiles").items() {
			ref, _, hasSlash := strings.Cut(file.str(), "/")
			lender := slices.IndexFunc(sources, func(other *datum) bool { return ref == "$"+other.get("ref").str() })
			switch {
			case lender >= 0 && hasSlash:
				look(sources[lender], file, "", len(ref))
			case hasFolder && ref == "":
				look(source, file, "", 0)
			case hasFolder:
				look(source, file, dir.text, 0)
			}
		}
	}
	return absences
}

// missingStep follows a text from an offset on, starting in a folder of the repository.
func (e *Expansion) missingStep(text string, start int, root, dir string) (at span, isMissing bool) {
	for step := range strings.SplitSeq(text[start:], "/") {
		dir = path.Join(".", dir, step)
		if !filepath.IsLocal(dir) {
			break
		}
		if !e.session.Files.Exists(filepath.Join(root, dir)) {
			return span{start, start + len(step)}, true
		}
		start += len(step) + 1
	}
	return span{}, false
}
