package disk

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// This file asks git what it has on record. `git status` and `git diff` would read the files too, and run the repository's filters for that.

// version is what git has for a path. It is the zero value where it has nothing.
type version struct{ mode, id string }

const noMode, linkMode, submoduleMode = "000000", "120000", "160000"

// record is what git knows of a path.
type record struct {
	// name is from the root, and has slashes.
	name            string
	commit, indexed version
	// stamp is that of the file when git last found it to be as in the index.
	stamp stamp
	// isSkipped is set where git is told not to look at the file, and isAssumed where it is told that it has not changed.
	isSkipped, isAssumed bool
}

// stamp changes when a file is written.
type stamp struct {
	size int64
	// changed is the zero value where the system does not tell.
	modified, changed time.Time
}

// recordsOf gives one for each path of a commit, of the index, or of the working tree that is not ignored.
func recordsOf(repository, commit string) ([]record, error) {
	var staged, untracked []byte
	var stagedErr, untrackedErr error
	var asking sync.WaitGroup
	asking.Go(func() {
		staged, stagedErr = askGit(repository, "diff-index", "-z", "--cached", "--raw", "--no-renames", "--ignore-submodules=none", commit, "--")
	})
	asking.Go(func() {
		untracked, untrackedErr = askGit(repository, "ls-files", "-z", "--others", "--exclude-standard")
	})
	index, err := askGit(repository, "ls-files", "-z", "-v", "--stage", "--debug")
	records := parseIndex(string(index))
	asking.Wait()
	if err := errors.Join(err, stagedErr, untrackedErr); err != nil {
		return nil, causeOf(err)
	}

	others := parseStaged(string(staged))
	for name := range strings.SplitSeq(string(untracked), "\x00") {
		name = strings.TrimSuffix(name, "/") // another repository
		if _, isKnown := others[name]; !isKnown && name != "" {
			others[name] = version{}
		}
	}
	for i := range records {
		if then, differs := others[records[i].name]; differs {
			records[i].commit = then
			delete(others, records[i].name)
		}
	}
	for name, then := range others {
		records = append(records, record{name: name, commit: then})
	}
	return slices.DeleteFunc(records, func(r record) bool { return !isSafeName(r.name) }), nil
}

// isSafeName is false for what git would refuse to check out.
func isSafeName(name string) bool {
	for step := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(step, ".git") || step == ".." || step == "." {
			return false
		}
	}
	return filepath.IsLocal(name)
}

// parseIndex takes the commit to have what the index has. Each entry is "TAG MODE ID STAGE\tNAME\0", and then some indented lines.
func parseIndex(text string) (records []record) {
	records = make([]record, 0, strings.Count(text, "\x00"))
	for text != "" {
		var line string
		var r record
		line, text, _ = strings.Cut(text, "\x00")
		r.stamp, text = cutStamp(text)
		line, r.name, _ = strings.Cut(line, "\t")
		tag, line, _ := strings.Cut(line, " ")
		mode, line, _ := strings.Cut(line, " ")
		id, stage, _ := strings.Cut(line, " ")
		r.isSkipped, r.isAssumed = tag == "S" || tag == "s", tag == "h"
		// A path with a conflict has several entries, and none of them says what the file holds.
		if stage == "0" {
			r.commit, r.indexed = version{mode, id}, version{mode, id}
		}
		if len(records) == 0 || records[len(records)-1].name != r.name {
			records = append(records, r)
		}
	}
	return records
}

// cutStamp reads the lines of --debug. Should git change their form, no stamp fits, and the files are compared by their bytes.
func cutStamp(text string) (s stamp, rest string) {
	for strings.HasPrefix(text, "  ") {
		var line string
		line, text, _ = strings.Cut(text[2:], "\n")
		line, _, _ = strings.Cut(line, "\t")
		switch key, value, _ := strings.Cut(line, ": "); key {
		case "mtime":
			s.modified = parseTime(value)
		case "ctime":
			s.changed = parseTime(value)
		case "size":
			s.size = numberOf(value)
		}
	}
	return s, text
}

func parseTime(text string) time.Time {
	seconds, nanoseconds, _ := strings.Cut(text, ":")
	return time.Unix(numberOf(seconds), numberOf(nanoseconds))
}

func numberOf(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64) // a stamp with 0 fits no file
	return number
}

// parseStaged gives the commit's version of each path for which the index has another. Each is ":MODE MODE ID ID STATUS\0NAME\0".
func parseStaged(text string) map[string]version {
	versions := map[string]version{}
	parts := strings.Split(text, "\x00")
	for ; len(parts) > 1; parts = parts[2:] {
		var then version
		if fields := strings.Fields(strings.TrimPrefix(parts[0], ":")); len(fields) == 5 && fields[0] != noMode {
			then = version{mode: fields[0], id: fields[2]}
		}
		versions[parts[1]] = then
	}
	return versions
}
