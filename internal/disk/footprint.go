package disk

import (
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
)

// Question is one thing that a snapshot was asked about a path.
type Question struct {
	Topic topic
	Path  string
}

type topic uint8

const (
	aboutContent topic = iota
	aboutKind
	aboutListing
	aboutIgnoring
	aboutRemotes
)

// Answer has a hash of what it said.
type Answer struct {
	Question
	Hash uint64
}

// footprint is all that was asked of a tree, and so all that a run can depend on.
type footprint struct {
	answers sync.Map
	// hasChanged is set where one question got two answers.
	hasChanged atomic.Bool
}

// Record has the snapshot note all that it is asked from now on. Text that is laid over it is not noted.
func (t *tree) Record() { t.footprint = new(footprint) }

func (t *tree) note(topic topic, path string, hash func() uint64) {
	if t.footprint == nil {
		return
	}
	answer := hash()
	if first, _ := t.footprint.answers.LoadOrStore(Question{topic, path}, answer); first != answer {
		t.footprint.hasChanged.Store(true)
	}
}

func (t *tree) noteText(topic topic, path string, parts ...string) {
	t.note(topic, path, func() uint64 { return xxhash.Sum64String(strings.Join(parts, "\x00")) })
}

func (t *tree) noteContent(path string, data []byte, err error) {
	t.note(aboutContent, path, func() uint64 {
		if err != nil {
			return 0
		}
		return xxhash.Sum64(data)
	})
}

func (t *tree) noteStream(path string, r io.Reader) {
	t.note(aboutContent, path, func() uint64 {
		hash := xxhash.New()
		_, _ = io.Copy(hash, r) // the survey fails on that
		return hash.Sum64()
	})
}

// Footprint gives all that was asked, in a fixed order. It is void if a file has changed meanwhile.
func (t *tree) Footprint() (answers []Answer, isVoid bool) {
	for question, hash := range t.footprint.answers.Range {
		answers = append(answers, Answer{question.(Question), hash.(uint64)})
	}
	slices.SortFunc(answers, func(a, b Answer) int { return cmp.Or(int(a.Topic)-int(b.Topic), strings.Compare(a.Path, b.Path)) })
	return answers, t.footprint.hasChanged.Load()
}

// Ask puts a question of an earlier run to a snapshot that records.
func (s *Snapshot) Ask(q Question) (hash uint64) {
	switch q.Topic {
	case aboutContent:
		s.askContent(q.Path)
	case aboutKind:
		s.entryAt(q.Path)
	case aboutListing:
		_, _ = s.readDir(q.Path)
	case aboutIgnoring:
		s.IsIgnored(q.Path)
	case aboutRemotes:
		s.Remotes(q.Path)
	}
	answer, _ := s.footprint.answers.Load(q)
	hash, _ = answer.(uint64)
	return hash
}

func (s *Snapshot) askContent(path string) {
	// Open would wait for a pipe, and follow a link out of the repository.
	if e := s.entryAt(path); !e.isRegular || !s.Reaches(filepath.Dir(path), path) {
		s.noteContent(path, nil, fs.ErrInvalid)
		return
	}
	content, _ := s.Open(File{Path: path, Abs: path})
	content.Close()
}
