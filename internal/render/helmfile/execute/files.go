package execute

import (
	"errors"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// lookUp gives what a function makes of the answer to a question. Without an answer it ends the run, which then asks for one.
func (r *run) lookUp(q Question, use func(Answer) (any, error)) (any, error) {
	answer, isAnswered := r.Answers[q.String()]
	switch {
	case !isAnswered:
		r.response.Question = &q
		return nil, errors.New("a file is needed")
	case answer.IsUnknown:
		return r.unknown(), nil
	}
	return use(answer)
}

func (r *run) isFile(path string) (any, error) {
	return r.lookUp(Question{Path: path}, func(a Answer) (any, error) { return a.Kind == disk.PlainFile, nil })
}

func (r *run) isDir(path string) (any, error) {
	return r.lookUp(Question{Path: path}, func(a Answer) (any, error) { return a.Kind == disk.Folder, nil })
}

// open fails unless there is the right kind of thing at a path.
func (r *run) open(path string, kind disk.Kind, use func(Answer) any) (any, error) {
	return r.lookUp(Question{Path: path, NeedsContent: true}, func(a Answer) (any, error) {
		if a.Kind != kind {
			return nil, stop{MissingFile, path}
		}
		return use(a), nil
	})
}

func (r *run) readFile(path string) (any, error) {
	return r.open(path, disk.PlainFile, func(a Answer) any { return a.Text })
}

func (r *run) readDirEntries(path string) (any, error) {
	return r.open(path, disk.Folder, func(a Answer) any { return a.Entries })
}

func (r *run) readDir(path string) (any, error) {
	return r.open(path, disk.Folder, func(a Answer) any {
		var paths []string
		for _, entry := range a.Entries {
			if !entry.IsFolder {
				paths = append(paths, filepath.Join(path, entry.Base))
			}
		}
		return paths
	})
}
