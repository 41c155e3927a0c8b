package helmfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
)

const defaultEnvironment = "default"

// state is one state file with its bases, in one environment.
type state struct {
	reading
	file *render.File
	// given has the values from its parent's entry, or is nil.
	given *node
	loaded
	// named has the environments that it defines, but for an empty default.
	// hasAnyName is set where one is named after the one that is picked.
	named      map[string]*node
	hasAnyName bool
	// gap is a part of it that is left out, since its condition is not known.
	gap *render.Failure
	// isPassedOver is set where it does not define the environment.
	isPassedOver bool
	hasFailed    bool
}

// loaded is the parts of a file that have been read so far.
type loaded struct {
	spec *node
	env  environment
	// values is what the templates of releases get.
	values *node
}

// load reads the parts of a file in turn, as helmfile's desiredStateLoader does. Each sees the environment of those before it.
func (s *state) load(file *render.File, env environment, isBase bool) (all loaded, failure *render.Failure) {
	if isOld(file) {
		return all, leave(file.Line(1), oldTemplate)
	}
	misplaced := misplacedKey(file)
	all.env = env
	for i, part := range partsOf(file) {
		seen := all.env
		seen.values = layered(seen.values, s.given)
		spec, failure := s.parse(part, seen)
		if failure == nil && misplaced == nil {
			spec, failure = s.withBases(spec, seen, isBase)
		}
		s.noteNames(spec)
		if failure != nil || misplaced != nil {
			return all, cmp.Or(misplaced, failure)
		}
		after, failure := s.environmentOf(spec, seen)
		if failure != nil {
			return all, failure
		}
		all.spec, all.values = continued(all.spec, spec), after.merged()
		if i > 0 {
			after.values, after.defaults = overlay(all.env.values, after.values), overlay(all.env.defaults, after.defaults)
		}
		all.env = after
		defined := all.spec.get("environments").fields()
		if s.isPassedOver = !isBase && len(defined) > 0 && env.name != defaultEnvironment && defined[env.name] == nil; s.isPassedOver {
			break
		}
	}
	return all, nil
}

var separator = lazy.Regexp(`\r?\n---\r?\n`)

func partsOf(file *render.File) (parts []render.Spot) {
	start := 0
	for _, match := range separator().FindAllStringIndex(file.Text, -1) {
		parts, start = append(parts, render.Spot{File: file, Start: start, End: match[0]}), match[1]
	}
	return append(parts, render.Spot{File: file, Start: start, End: len(file.Text)})
}

// parse gives one part. That has several documents where a template prints the line between them, or a comment stands on it.
func (s *state) parse(part render.Spot, seen environment) (spec *node, failure *render.Failure) {
	roots, isSure, failure := s.documentsOf(part, seen)
	for i := 0; i < len(roots) && failure == nil; i++ {
		var root *node
		if root, failure = nodeOf(roots[i]); failure != nil && !isSure && failure.Cause == render.Broken {
			failure = leave(failure.At, "the form of the file"+hangsOnUnknown)
		} else if failure == nil {
			failure = recordOf(stateKeys).check(root, "a state")
		}
		if root.fields() != nil {
			spec = extended(spec, root)
		}
	}
	if failure != nil && s.gap != nil && !strings.Contains(failure.Message, nearMiss) {
		failure = s.gap
	}
	return spec, failure
}

func (s *state) documentsOf(part render.Spot, seen environment) (roots []render.Value, isSure bool, failure *render.Failure) {
	if !isTemplate(part.File.Path) {
		return slices.DeleteFunc(rootsOf(part.File), func(root render.Value) bool {
			middle := root.Doc.Spot(len(root.Doc.Text)/2, 0).Start
			return middle < part.Start || middle > part.End
		}), true, nil
	}
	p, failure := s.run(s.templateOf(seen, seen.merged()).of(part, s.dir))
	if failure != nil {
		return nil, false, failure
	}
	if p.HasGaps {
		s.doubt = "a part of its state file" + hangsOnUnknown
		s.gap = leave(lineAt(part.File, part.Start), "a part of it"+hangsOnUnknown)
	}
	return p.documents(), p.isSure(), nil
}

// withBases lays a part over its bases. Those do not see each other's values.
func (s *state) withBases(spec *node, seen environment, isBase bool) (all *node, failure *render.Failure) {
	for _, entry := range spec.get("bases").list() {
		if isBase {
			return spec, render.FailHarmlessly(render.Broken, entry.spot(), "helmfile refuses bases within a base")
		}
		paths, failure := s.resolve(entry.str(), entry.spot(), "")
		if failure != nil {
			return spec, failure
		}
		file, failure := s.read(paths[0], asState, entry.spot())
		if failure != nil {
			return spec, failure
		}
		base, failure := s.load(file, seen, true)
		if failure != nil {
			return spec, failure
		}
		all = extended(all, base.spec)
	}
	return extended(all, spec), nil
}

func (s *state) noteNames(spec *node) {
	for name, environment := range spec.get("environments").fields() {
		s.definesValues = s.definesValues || environment.get("values").list() != nil
		isPicked := strings.Contains(environment.at.KeyValue().Spot().Text(), ".Environment.Name")
		switch {
		case isPicked || execute.IsUnknown(name):
			s.hasAnyName = true
		case name != defaultEnvironment || environment.get("values").list() != nil || environment.get("secrets").list() != nil:
			s.named[name] = environment
		}
	}
}

// hasPrepareHook reports whether a state or a release runs a program before its charts are read.
func hasPrepareHook(spec *node) bool {
	return slices.ContainsFunc(spec.get("hooks").list(), func(hook *node) bool { return slices.Contains(hook.get("events").strings(), "prepare") })
}
