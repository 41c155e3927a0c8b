package helmfile

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// use is what a file is read for. The greater one counts.
type use uint8

const (
	// looked is a file that is named, and that is missing or not read.
	looked use = iota + 1
	// included is one that a template reads, and that may be a manifest in its own right.
	included
	asValues
	// asState is a state file or the values of an environment.
	asState
	asSecrets
)

// reading is all that has been read on the way to a state or a release.
type reading struct {
	*render.Outputs
	// dir is that of the state file. Paths count from there, in its bases too.
	dir   string
	files map[string]use
	// doubt says why there may be more values than are known, or is "".
	doubt string
	// lacksFile is set where a file is missing, and allowed to.
	lacksFile bool
	// mayMakeFiles is set where a hook runs before the releases are read.
	mayMakeFiles bool
	// definesValues is set once any environment has some, so that the command line is not the only way.
	definesValues bool
}

// fork gives one that goes on alone.
func (r reading) fork() reading {
	r.files = maps.Clone(r.files)
	return r
}

// note gives the path under which the repository has a file. What that names still counts from the link, if there is one.
func (r *reading) note(path string, how use) string {
	path = r.Files.Canonical(path)
	r.files[path] = max(r.files[path], how)
	return path
}

const hangsOnUnknown = " hangs on a value that is not known here"

// leave is the failure for what is not known, or must not run.
func leave(at render.Spot, why string) *render.Failure {
	return render.FailHarmlessly(render.Unavailable, at, why)
}

func (r *reading) read(path string, how use, at render.Spot) (*render.File, *render.Failure) {
	file, err := r.Files.Read(r.note(path, how))
	switch {
	case err != nil:
		return nil, render.FailHarmlessly(render.CauseOfRead(err), at, filepath.Base(path)+" cannot be read")
	case file.IsEncrypted():
		return nil, leave(at, filepath.Base(path)+" is encrypted")
	}
	return file, nil
}

func isRemote(name string) bool { return strings.Contains(name, "://") || strings.Contains(name, "::") }

// resolve gives the files that a name or a pattern stands for. It gives none, and no failure, where a handler lets them be missing.
func (r *reading) resolve(name string, at render.Spot, handler string) ([]string, *render.Failure) {
	pattern := disk.Absolute(r.dir, name)
	switch {
	case execute.IsUnknown(name), execute.HasReference(name):
		return nil, leave(at, "a path"+hangsOnUnknown)
	case isRemote(name):
		return nil, leave(at, "a file of it is remote, and is not fetched")
	case !r.Files.Reaches(r.dir, pattern):
		return nil, leave(at, "a path leads out of the repository")
	}
	if paths := r.glob(pattern); paths != nil {
		return paths, nil
	}
	r.note(pattern, looked)
	failure := r.absent(pattern, name, at)
	if slices.Contains([]string{"Warn", "Info", "Debug"}, handler) && failure.Cause != render.Unavailable || execute.IsUnknown(handler) {
		r.lacksFile = true
		return nil, nil
	}
	return nil, failure
}

// absent is the failure for a path that is not there.
func (r *reading) absent(path, name string, at render.Spot) *render.Failure {
	cause, why := r.absence(path)
	switch {
	case cause != render.Broken:
	case strings.Contains(name, "{{"):
		cause, why = render.Unavailable, "is a template, as only helmfile 0.x reads it"
	case r.mayMakeFiles:
		cause, why = render.Unavailable, "is not there, and the hook that may make it is never run"
	case r.isLeftToUser(path, at):
		cause, why = render.Unavailable, "is not there, and seems left to whoever deploys; make it first"
	default:
		cause = render.Refused // another environment may name another
	}
	if strings.ContainsAny(name, "\n ") {
		name = syntax.Hidden // it may be values, and no path
	}
	return render.FailHarmlessly(cause, at, syntax.Quote(syntax.Clip(name, 200))+" "+why)
}

// isLeftToUser reports whether an example stands beside a missing file, or a sentence in a comment speaks of it.
func (r *reading) isLeftToUser(path string, at render.Spot) bool {
	name := filepath.Base(path)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	for _, word := range []string{"example", "sample", "template", "dist"} {
		if r.matching(filepath.Dir(path), name+"."+word, stem+"[.-]"+word+".*") != nil {
			return true
		}
	}
	return slices.ContainsFunc(instruction().FindAllString(at.File.Text, -1), func(comment string) bool { return strings.Contains(comment, name) })
}

var instruction = lazy.Regexp(`(?im)^\s*#.*\b(?:place|create|copy|provide|generated?) .*`)

// absence asks git only once for a path.
func (r *reading) absence(path string) (render.Cause, string) {
	type absentPath string
	type reason struct {
		cause render.Cause
		why   string
	}
	found, _ := render.DeriveOnce(r.Files, absentPath(path), func() (reason, error) { // it gives no error
		cause, why := r.Files.Absence(path)
		return reason{cause, why}, nil
	})
	return found.cause, found.why
}

// glob is filepath.Glob in the snapshot.
func (r *reading) glob(pattern string) (paths []string) {
	if r.Files.Exists(pattern) {
		return []string{pattern}
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	for _, dir := range r.glob(filepath.Dir(pattern)) {
		paths = append(paths, r.matching(dir, filepath.Base(pattern))...)
	}
	return paths
}

// matching gives what lies in a folder, and has a name like one of some patterns.
func (r *reading) matching(dir string, patterns ...string) (paths []string) {
	entries, _ := r.Files.List(dir) // what cannot be listed has no match
	for _, entry := range entries {
		matches := func(pattern string) bool {
			isMatch, _ := filepath.Match(pattern, entry.Name()) // a bad pattern matches nothing
			return isMatch
		}
		if slices.ContainsFunc(patterns, matches) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// answer tells a template what is at a path. What lies outside the repository, or may be there on another machine, is unknown.
func (r *reading) answer(dir string, q execute.Question) (execute.Answer, *render.File) {
	path, unknown := disk.Absolute(dir, q.Path), execute.Answer{IsUnknown: true}
	if !r.Files.Reaches(dir, path) {
		return unknown, nil
	}
	answer := execute.Answer{Kind: r.Files.Stat(path)}
	switch {
	case answer.Kind == disk.Nothing:
		r.note(path, looked)
		cause, _ := r.absence(path)
		answer.IsUnknown = cause == render.Unavailable || r.mayMakeFiles
	case !q.NeedsContent:
	case answer.Kind == disk.Folder:
		entries, err := r.Files.List(path)
		for _, entry := range entries {
			answer.Entries = append(answer.Entries, execute.Entry{Base: entry.Name(), IsFolder: entry.IsDir()})
		}
		answer.IsUnknown = err != nil
	default:
		file, failure := r.read(path, included, render.Spot{})
		if failure != nil {
			return unknown, nil
		}
		answer.Text = file.Raw
		return answer, file
	}
	return answer, nil
}
