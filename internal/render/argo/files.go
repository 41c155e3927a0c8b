package argo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the files that give a chart its values.

// named is an entry of valueFiles with the files that it stands for.
type named struct {
	places    []render.Place
	isPattern bool
}

func (c *chart) findFiles(o options) *render.Failure {
	e, mayBeMissing := c.environmentOf(o), o.get(helmTool, "ignoreMissingValueFiles").True()
	var entries []named
	for entry := range o.get(helmTool, "valueFiles").Items() {
		found, failure := c.find(entry, e)
		if failure = c.weigh(entry, failure); failure != nil && !mayBeMissing {
			return failure
		}
		entries = append(entries, found)
	}
	c.valueFiles = inOrder(entries)
	for entry := range o.get(helmTool, "fileParameters").Items() {
		found, failure := c.find(entry.FieldOrSelf("path"), e)
		if failure = c.weigh(entry.FieldOrSelf("path"), failure); failure != nil {
			return failure
		}
		c.fileParameters = append(c.fileParameters, cmp.Or(found.places...))
	}
	for _, place := range slices.Concat(c.valueFiles, c.fileParameters) {
		if place.Path != "" {
			c.target.Sources.Add(place.Path)
		}
	}
	return nil
}

// weigh passes on only a failure that Argo CD has too. Any other leaves the values in doubt.
func (c *chart) weigh(entry render.Value, failure *render.Failure) *render.Failure {
	if failure == nil || failure.Cause == render.Broken && !c.MayDiffer && !c.MayBeStale {
		return failure
	}
	c.doubt = "the values in " + rule.Show(entry.Node) + " cannot be read here"
	return nil
}

// inOrder gives each file once. One that is named outright keeps that place, though a pattern matches it too.
func inOrder(entries []named) (places []render.Place) {
	isOutright := map[render.Place]bool{}
	for _, entry := range entries {
		for _, place := range entry.places {
			isOutright[place] = isOutright[place] || !entry.isPattern
		}
	}
	isTaken := map[render.Place]bool{}
	for _, entry := range entries {
		for _, place := range entry.places {
			if !isTaken[place] && (!entry.isPattern || !isOutright[place]) {
				places, isTaken[place] = append(places, place), true
			}
		}
	}
	return places
}

// find takes a name in another source after a "$ref", from the root after a "/", and else from the chart.
func (c *chart) find(entry render.Value, e *environment) (named, *render.Failure) {
	base, name, failure := c.baseOf(entry, e)
	if failure != nil {
		return named{}, failure
	}
	path := filepath.Join(base.Path, name)
	switch isPattern := strings.ContainsAny(name, "*?["); {
	case !c.Files.Reaches(base.Root, path):
		return named{}, &render.Failure{Cause: render.Unavailable}
	case isPattern:
		return c.match(entry, base, name)
	case c.Files.Stat(path) != disk.PlainFile:
		c.target.Sources.Add(path) // so that a hook which is told of its deletion finds the target
		cause, why := c.Files.Absence(path)
		return named{}, render.Fail(cause, entry.Spot(), rule.Show(entry.Node)+" "+why)
	}
	return named{places: []render.Place{base.To(c.Files.Canonical(path))}}, nil
}

func (c *chart) baseOf(entry render.Value, e *environment) (base render.Place, name string, failure *render.Failure) {
	name, isKnown := e.expand(entry)
	ref, rest, _ := strings.Cut(entry.Str(), "/")
	var refs []string
	for _, lender := range sourcesOf(c.Value) {
		refs = append(refs, "$"+lender.Get("ref").Str())
		if lender.Get("ref").Str() != "" && ref == "$"+lender.Get("ref").Str() {
			return c.baseIn(lender, render.Literal(syntax.Quote(rest), entry.Spot()), e)
		}
	}
	switch meant := schema.Nearest(ref, refs); {
	case meant != "" && strings.HasPrefix(ref, "$"):
		return base, "", render.Fail(render.Broken, entry.Spot(), "no source has the ref "+rule.Shorten(ref[1:])+"; did you mean "+meant+"?")
	case !isKnown || c.place.Path == "" || strings.Contains(name, "://"):
		return base, "", &render.Failure{Cause: render.Unavailable}
	case strings.HasPrefix(name, "/"):
		return c.place.To(c.place.Root), name, nil
	}
	return c.place, name, nil
}

// baseIn finds the first folder of a name in the repository of another source.
func (c *chart) baseIn(lender, entry render.Value, e *environment) (base render.Place, name string, failure *render.Failure) {
	name, isKnown := e.expand(entry)
	if !isKnown {
		return base, "", &render.Failure{Cause: render.Unavailable}
	}
	fixed := name
	if strings.ContainsAny(name, "*?[") {
		fixed, _ = doublestar.SplitPattern(name)
	}
	base, failure = c.Locate(fixed, c.repositoryOf(lender), entry.Spot())
	return base.To(base.Root), name, failure
}

func (c *chart) match(entry render.Value, base render.Place, name string) (named, *render.Failure) {
	if c.Installed(deployer.ArgoCD).IsFrom(3, 4) == deployer.No {
		return named{}, render.FailHarmlessly(render.Broken, entry.Spot(), "Argo CD takes a pattern here only from 3.4 on")
	}
	fixed, pattern := doublestar.SplitPattern(name)
	found := named{isPattern: true}
	dir := filepath.Join(base.Path, fixed)
	recurses := strings.Contains(pattern, "/") || strings.Contains(pattern, "**")
	for _, name := range c.Files.NamesInGit(dir, recurses, c.IsIgnored) {
		if doublestar.MatchUnvalidated(pattern, name) {
			found.places = append(found.places, base.To(filepath.Join(dir, name)))
		}
	}
	if found.places == nil {
		return found, render.Fail(render.Broken, entry.Spot(), rule.Show(entry.Node)+" matches no file")
	}
	return found, nil
}
